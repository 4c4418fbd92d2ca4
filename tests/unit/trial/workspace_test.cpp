#include "trial/workspace.hpp"

#include <gtest/gtest.h>

#include "os/copying.hpp"
#include "os/own_process.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {
namespace {

Project survey(const Path& folder, const Path& home = "/nowhere") {
  auto environment = own_environment();
  environment.set("HOME", home);
  const Recipe recipe({"make"}, folder, environment);
  auto project = Project::survey(recipe, environment);
  project.learn_from(recipe, {});
  return project;
}

/// The one kind that works everywhere. tests/cli/test_sandbox.py has the others.
Workspace copy_of(const Project& project, const std::string& commands = "") {
  return WorkspaceFactory(project, std::make_shared<SandboxChoice>(SandboxKind::none, true), commands)
      .fresh()
      .value();
}

std::string output_in(const Workspace& workspace, const std::string& line) {
  return workspace.run(workspace.command(line))->output;
}

TEST(Workspace, HoldsTheSourcesAndNoResults) {
  const TempTree tree;
  for (const auto* name : {"p/a.cu", "p/a.o", "p/build/CMakeCache.txt", "nearby/common.h"})
    tree.add(name, "x");
  const auto project = survey(tree / "p");
  tree.add("p/written-by-the-build/x", "x");
  const std::string line = "find . | sort; cat ../nearby/common.h";
  EXPECT_EQ(output_in(copy_of(project, line), line), ".\n./a.cu\n./build\nx");
}

TEST(Workspace, AbsolutePathsLeadIntoTheCopy) {
  const TempTree tree;
  const auto source = tree.add("p/a.cu", "original");
  tree.add("p/Makefile", "all:\n\t@echo built >" + (tree / "p/out").string() + "\n");
  const auto project = survey(tree / "p");
  const auto workspace = copy_of(project);
  EXPECT_EQ(output_in(workspace, "echo changed >" + source.string() + "; make -s; cat a.cu out"),
            "changed\nbuilt\n");
  EXPECT_EQ(read_file(source).value(), "original");
  EXPECT_FALSE(path_exists(tree / "p/out"));
  ASSERT_TRUE(make_link(tree / "p", tree / "alias"));
  const auto& sandbox = workspace.sandbox();
  EXPECT_EQ(sandbox.to_trial("-S" + (tree / "alias/src").string()),
            "-S" + sandbox.locate(tree / "p/src").string());
  EXPECT_EQ(sandbox.to_trial((tree / "p2").native()), tree / "p2");
}

TEST(Workspace, GitWorksInTheCopyAndTheOriginalKeepsItsState) {
  const TempTree tree;
  tree.add("p/a.cu", "x");
  const auto environment = own_environment();
  const std::string commit = "git -c user.name=t -c user.email=t@t commit -q --allow-empty -m ";
  ASSERT_TRUE(run({.arguments = {"sh", "-c", "git init -q && " + commit + "one"},
                   .environment = environment,
                   .folder = tree / "p"})
                  ->succeeded());
  const auto project = survey(tree / "p");
  EXPECT_EQ(output_in(copy_of(project), commit + "two && git log --format=%s"), "two\none\n");
  EXPECT_EQ(output_of({"git", "-C", tree / "p", "log", "--format=%s"}, environment), "one\n");
}

TEST(Workspace, AHomeFolderIsNotCopiedWhole) {
  const TempTree home;
  const auto source = home.add("hello.cu", "x");
  const auto other = home.add("photos/cat.cu", "x");
  const auto project = survey(home.path(), home.path());
  EXPECT_EQ(output_in(copy_of(project), "ls"), "hello.cu\n");
  EXPECT_TRUE(project.owns(source));
  EXPECT_FALSE(project.owns(other));
}

}  // namespace
}  // namespace warpmend
