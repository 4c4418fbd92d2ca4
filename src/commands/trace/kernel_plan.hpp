#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/trace/deciding.hpp"
#include "commands/trace/device_code.hpp"
#include "commands/trace/signature.hpp"
#include "commands/trace/xla_dump.hpp"
#include "util/result.hpp"
#include "util/text.hpp"

namespace warpmend {

enum class TypeSource : std::uint8_t { signature, device_code, contents, option, framework };

std::string_view id_of(TypeSource source);

/// From --type: `TYPE`, `ARGUMENT=TYPE` or `KERNEL:ARGUMENT=TYPE`.
struct TypeChoice {
  std::string kernel;
  /// Without one, it is for all whose signature is silent.
  std::optional<int> argument;
  Type type = Type::unknown;

  static Result<TypeChoice> parse(std::string_view text);
};

struct WatchChoices {
  /// Parts of names; with none, every kernel.
  Strings kernels;
  std::vector<TypeChoice> types;
};

struct PlannedSlot {
  wire::Slot slot;
  TypeSource source = TypeSource::contents;
  /// The size of what the pointer points to; 0 when that is the number itself.
  std::uint32_t element_bytes = 0;
  /// Whether it reads and writes is more than a cautious guess.
  bool role_is_known = false;
  /// Where the kernel was compiled for one.
  std::optional<TensorShape> shape;
  /// As in XlaArray.
  std::optional<FusedOperation> library_call;
};

/// How a kernel is watched.
struct KernelPlan {
  std::string symbol;
  /// Demangled, with its parameters.
  std::string name;
  KernelCode code;
  std::vector<DeclaredArgument> declared;
  std::vector<wire::Parameter> parameters;
  std::vector<PlannedSlot> slots;
  std::vector<wire::Term> terms;
  Strings variables;
  bool watched = true;
  bool writes_elsewhere = false;
  bool reads_elsewhere = false;
  bool counts_elements = false;
  bool only_copies = false;
  /// It is NCCL's, so what it writes may be another rank's.
  bool is_collective = false;
  /// It does no arithmetic on what it writes.
  bool only_moves = false;
  /// The infinities that it writes are most likely asked for.
  bool makes_masks = false;
  Deciding deciding = Deciding::no;
  wire::ListEnd list_end;
  /// Those that XLA fused into it.
  FusedOperations operations;
  /// Why its arguments could not be found; empty when they were.
  std::string gap;

  void add_fusion(const XlaFusion& fusion);
  PlannedSlot about(const wire::Slot& slot) const;
  /// "argument 2 (float*)", "the pointer at byte 8 of argument 0", "variable table".
  std::string place_in_words(const wire::Slot& slot) const;
  /// Without parameters, and cut to fit a sentence.
  std::string short_name() const;
  /// The answer to the tracer.
  std::string encoded() const;
};

/// `parameters` are the driver's; without them, those of `code` are used.
KernelPlan plan_kernel(const std::string& symbol, const std::optional<KernelParameters>& parameters,
                       KernelCode code, const WatchChoices& choices);

}  // namespace warpmend
