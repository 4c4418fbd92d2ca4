#include "project/recipe.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "os/own_process.hpp"
#include "os/process.hpp"
#include "project/adapter.hpp"
#include "support/temp_tree.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

std::string with_variable(const Strings& command) {
  Recipe recipe(command, "/p", {});
  recipe.append_flags("F", {"-x"});
  return recipe.command();
}

TEST(Recipe, PutsVariablesWhereTheyReachTheBuild) {
  EXPECT_EQ(with_variable({"make", "A=b c"}), "F=-x make A='b c'");
  EXPECT_EQ(with_variable({"sh", "-c", "cd src && make -j$(nproc) 2>&1"}),
            "cd src && F=-x make -j$(nproc) 2>&1");
  EXPECT_EQ(with_variable({"sh", "-c", "./configure && make"}), "(export F=-x && ./configure && make)");
  EXPECT_EQ(with_variable({"sh", "-c", "F=-y make"}), "F='-y -x' make");
  EXPECT_EQ(with_variable({"bash", "-c", "source env.sh; make"}), "F=-x bash -c 'source env.sh; make'");
}

TEST(ShellLine, EditsOneWordAndLeavesTheRestAsTyped) {
  ShellLine line(R"sh(cd "my dir" && cmake  --build . -- -j$(echo ")")  >log)sh");
  ASSERT_EQ(line.steps().size(), 2U);
  EXPECT_EQ(line.steps()[1].folder, "my dir");
  line.add_arguments(1, {"-DA=b;c"});
  EXPECT_EQ(line.text(), R"sh(cd "my dir" && cmake  --build . -DA='b;c' -- -j$(echo ")")  >log)sh");
}

TEST(ShellLine, ReadsBackWhatWasQuoted) {
  EXPECT_TRUE(rc::check([](std::string word) {
    std::erase(word, '\0');
    const ShellLine line("echo " + shell_quote(word));
    RC_ASSERT(line.steps().at(0).arguments() == Strings{word});
    RC_ASSERT(line.steps()[0].words[1].literal);
  }));
}

TEST(Recipe, ALineWithUnprintableBytesIsPrintedWithout) {
  EXPECT_EQ(Recipe({"sh", "-c", "make A=\xff"}, "/p", {}).command(),
            R"sh(sh -c "$(printf %b 'make A=\0377')")sh");
}

TEST(Patch, RealPatchAndGitTurnAnyFileIntoAnyOther) {
  const auto line = rc::gen::element<std::string>("a\n", "b\n", "\n", "c\r\n", "\t'\\n %s $(x)\n",
                                                  "\xff\xc3\xa4\n", "-- x\n");
  const auto file = rc::gen::map(
      rc::gen::pair(rc::gen::container<Strings>(line), rc::gen::element<std::string>("z\n", "no newline")),
      [](const auto& parts) { return join(parts.first, "") + parts.second; });
  const TempTree git_only;
  git_only.add_script("git", "");
  EXPECT_TRUE(rc::check([&] {
    const TempTree tree;
    const EditedFile edit{*file, *file};
    RC_PRE(edit.before != edit.after);
    const auto path = tree.add("src/a 'b'.cu", edit.before);
    const auto folder = tree.add("build/x", "").parent_path();
    auto offered = own_environment();
    if (*rc::gen::arbitrary<bool>()) offered.set("PATH", git_only.path());
    const auto command = inline_patch_command({{path, edit}}, folder, offered);
    RC_ASSERT(printable(command) == command);
    const auto finished =
        run({.arguments = {"sh", "-c", command}, .environment = own_environment(), .folder = folder});
    RC_LOG() << command << finished->output;
    RC_ASSERT(read_file(path).value() == edit.after);
  }));
}

TEST(Patch, IsNotAppliedOverAFileThatHasChanged) {
  const TempTree tree;
  const auto first = tree.add("a", "old");
  EXPECT_FALSE(apply_edits({{first, {"old", "new"}}, {tree.add("b", "edited meanwhile"), {"old", "new"}}}));
  EXPECT_EQ(read_file(first).value(), "old");
}

/// The line that the first route that applies would give.
std::string first_route(const TempTree& tree, const Strings& command, const Change& change) {
  Recipe recipe(command, tree.path(), {});
  auto project = Project::survey(recipe, {});
  project.learn_from(recipe, {});
  const auto adapter = Adapter::for_project(project);
  adapter->add_configure_step(recipe);
  for (const auto& route : adapter->routes(change)) {
    if (auto changed = recipe; route(changed)) return changed.command();
  }
  return "";
}

TEST(Adapters, MakeNeverOverridesAVariableThatIsAddedTo) {
  const TempTree tree;
  tree.add("Makefile", "FLAGS = -O3 -std=c++11\n");
  EXPECT_EQ(first_route(tree, {"make"}, SetStandard{17}), "make FLAGS='-O3 -std=c++17'");
  tree.add("Makefile", "FLAGS = -O3 -std=c++11\nFLAGS += --use_fast_math\n");
  EXPECT_TRUE(first_route(tree, {"make"}, SetStandard{17}).ends_with("| patch -Np1 && make"));
}

TEST(Adapters, TorchExtensionsUseTorchsVariables) {
  const TempTree tree;
  tree.add("setup.py", "from torch.utils.cpp_extension import CUDAExtension\n");
  EXPECT_EQ(first_route(tree, {"pip", "install", "."}, TargetEdit{.added = {{{86}}, {{86}, true}}}),
            "TORCH_CUDA_ARCH_LIST=8.6+PTX pip install .");
  EXPECT_EQ(first_route(tree, {"pip", "install", "."}, LimitJobs{2}), "MAX_JOBS=2 pip install .");
}

TEST(Adapters, ACachedOptionIsKeptAndADefaultIsNot) {
  const TempTree tree;
  tree.add("CMakeLists.txt", "project(p CUDA)\noption(A \"\" OFF)\noption(B \"\" OFF)\n");
  tree.add("b/CMakeCache.txt",
           "A:BOOL=ON\nB:BOOL=OFF\nCMAKE_CXX_FLAGS_DEBUG:STRING=-g\nSM:UNINITIALIZED=80\nCMAKE_GENERATOR:"
           "INTERNAL=Ninja\n"
           "CMAKE_HOME_DIRECTORY:INTERNAL=" +
               tree.path().string() + "\n");
  EXPECT_EQ(first_route(tree, {"cmake", "--build", "b", "-j", "64"}, LimitJobs{2}),
            "cmake -S . -B b -G Ninja -DA=ON -DSM=80 && cmake --build b -j2");
}

}  // namespace
}  // namespace warpmend
