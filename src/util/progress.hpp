#pragma once

#include <cstddef>
#include <string_view>

namespace warpmend {

/// Where long work says what it is doing. This base class shows nothing. Called from several threads.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void step(std::string_view /*activity*/) {}
  virtual void child_output(std::string_view /*bytes*/) {}
  /// How many compiles the step has begun.
  virtual void count_compiles(std::size_t /*count*/) {}
  /// Called many times a second while a child runs.
  virtual void tick() {}
  /// Whether the user says yes. Where nobody can be asked, no.
  virtual bool ask(std::string_view /*question*/) { return false; }
};

}  // namespace warpmend
