#pragma once

#include <string_view>

#include "os/own_process.hpp"
#include "os/scratch.hpp"

namespace warpmend {

/// A temporary folder for a test's files. Throws when it cannot be written.
class TempTree {
 public:
  const Path& path() const { return scratch_.path(); }
  Path operator/(const Path& name) const { return path() / name; }

  Path add(const Path& name, std::string_view content) const {
    const auto file = path() / name;
    check(make_folders(file.parent_path()));
    check(write_file(file, content));
    return file;
  }

  Path add_script(const Path& name, const std::string& body) const {
    const auto file = add(name, "#!/bin/sh\n" + body + "\n");
    check(make_executable(file));
    return file;
  }

 private:
  static void check(const Result<>& result) {
    if (!result) throw std::runtime_error(result.error().message);
  }

  Scratch scratch_ = Scratch::create(own_environment()).value();
};

}  // namespace warpmend
