// The program's modules and kernels, and warpmend's plan for watching each kernel.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "driver.hpp"
#include "link.hpp"
#include "scan_plan.hpp"

namespace warpmend::tracer {

/// A launch's arguments, in either of the two forms that the driver takes.
struct Arguments {
  void** each = nullptr;
  const char* packed = nullptr;
  std::size_t packed_size = 0;

  static Arguments from(void** each, void** extra);
};

struct Module {
  wire::CodeKind kind = wire::CodeKind::none;
  Address address = 0;
  Text file = text_of("");
  Handle handle = nullptr;
  bool is_library = false;
};

/// It can be filled again without allocating.
struct LaunchPointers {
  std::vector<Pointer> all;
  std::vector<wire::Interval> term_values;
};

struct Kernel {
  std::uint32_t id = 0;
  Text symbol;
  wire::PlanHeader plan;
  std::vector<wire::Parameter> parameters;
  std::vector<wire::Slot> slots;
  std::vector<wire::Term> terms;
  /// By their number in the plan; empty for one that is not in global memory.
  std::vector<Range> variables;

  /// Null when the launch lacks it.
  const char* argument(const Arguments& arguments, std::size_t index) const {
    return start_of_argument(arguments, index, parameters[index].size);
  }
  /// The same for its first `bytes`. NCCL passes only as much of its structure as it has filled.
  const char* start_of_argument(const Arguments& arguments, std::size_t index, std::size_t bytes) const;
  Text pack(const Arguments& arguments) const;
  /// Those that fit.
  void copy_arguments(const Arguments& arguments, std::span<char> target) const;
  void find_pointers(const Arguments& arguments, Extent grid, Extent block, LaunchPointers& pointers) const;
  /// Of the arguments that are plain numbers, leaving out those that `plan` found to be pointers.
  std::uint64_t digest(const Arguments& arguments, const ScanPlan& scans) const;
  std::uint32_t first_number(const Arguments& arguments) const;
};

/// Safe to use from several threads. Modules and kernels are never freed, since graphs outlive their modules.
class Kernels {
 public:
  explicit Kernels(Link& link) : link_(link) {}

  void loaded(Handle module, bool is_library, const void* image);
  void loaded_file(Handle module, bool is_library, const char* path);
  void unloaded(Handle module);
  void named(Handle function, Handle module, const char* symbol);
  /// A context's view of a library or of one of its kernels.
  void same_module(Handle module, Handle library);
  void same_function(Handle function, Handle kernel);

  bool knows(Handle function);
  /// The first time in each context, this asks warpmend.
  const Kernel* describe(Handle function, std::uint64_t context, int arch);

 private:
  struct Function {
    Text symbol;
    const Module* module = nullptr;
    std::map<std::uint64_t, const Kernel*> by_context;
  };

  const Kernel* ask(Handle handle, const Function& function, int arch);

  Link& link_;
  std::mutex mutex_;
  std::map<Handle, const Module*> modules_;
  std::map<Handle, Function> functions_;
  std::atomic<std::uint32_t> count_;
};

}  // namespace warpmend::tracer
