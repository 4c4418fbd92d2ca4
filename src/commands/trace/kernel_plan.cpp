#include "commands/trace/kernel_plan.hpp"

#include <algorithm>
#include <span>

#include "commands/trace/access_layout.hpp"
#include "commands/trace/address_terms.hpp"
#include "commands/trace/pytorch_kernels.hpp"
#include "util/byte_reader.hpp"
#include "util/demangle.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

using Source = PointerUse::Source;

template <typename T>
void append_bytes(std::string& text, const T& value) {
  text.append(reinterpret_cast<const char*>(&value), sizeof value);
}

bool is_named(const KernelPlan& plan, const std::string& part) {
  return contains(plan.name, part) || plan.symbol == part;
}

/// Its kernels take a header with NCCL's own pointers, then the work with the program's buffers.
void add_nccl_knowledge(KernelPlan& plan) {
  constexpr std::uint16_t header_bytes = 32;
  static const Pattern of_nccl(R"(^nccl\w*Kernel_)");
  plan.is_collective = of_nccl.found_in(plan.name);
  if (!plan.is_collective) return;
  const bool has_work = plan.name.starts_with("ncclDevKernel_");
  std::erase_if(plan.slots, [&](const PlannedSlot& each) {
    return !has_work || each.slot.argument != 0 || each.slot.offset < header_bytes;
  });
}

class KernelPlanner {
 public:
  KernelPlanner(KernelPlan& plan, const WatchChoices& choices)
      : plan_(plan), choices_(choices), hints_(types_named_in(plan.name)) {
    if (!plan.code.ptx) return;
    uses_ = parse_guarded([&] { return pointer_uses(*plan.code.ptx); }).value_or(std::nullopt);
    addresses_ = parse_guarded([&] { return address_terms(*plan.code.ptx); }).value_or(AddressTerms{});
  }

  void plan(const KernelParameters& parameters) {
    given_ = &parameters;
    if (plan_.declared.size() != parameters.size()) plan_.declared.assign(parameters.size(), {});
    for (std::uint32_t argument = 0; argument < parameters.size(); ++argument) {
      const auto& declared = plan_.declared[argument];
      const auto size = parameters[argument].size;
      plan_.parameters.push_back(
          {parameters[argument].offset, size, size <= 8 && (declared.is_number || declared.text.empty())});
      for (std::uint32_t offset = 0; offset + 8 <= size && declared.text != "double"; offset += 8)
        add_argument(argument, offset);
    }
    for (const auto& use : uses_.value_or(std::vector<PointerUse>())) {
      if (use.source == Source::variable) add_variable(use);
      if (use.source == Source::memory) add_indirect(use);
    }
    const auto is_bounded = [](const PlannedSlot& each) {
      return each.slot.loads != 0 || each.slot.stores != 0;
    };
    if (std::ranges::any_of(plan_.slots, is_bounded)) plan_.terms = addresses_.terms;
    add_pytorch_knowledge(plan_);
    add_nccl_knowledge(plan_);
    plan_.deciding = turns_numbers_into_integers() ? Deciding::picks : deciding_by_name(plan_.name);
  }

 private:
  /// With other numbers both in and out, a NaN in one input need have no part in the integers.
  bool turns_numbers_into_integers() const {
    if (!plan_.code.ptx || plan_.symbol.starts_with("triton_")) return false;
    const auto count = [&](bool wire::Slot::* role, bool of_integers) {
      return std::ranges::count_if(plan_.slots, [&](const PlannedSlot& each) {
        return each.slot.*role && (each.slot.layout.type == Type::integer) == of_integers;
      });
    };
    return count(&wire::Slot::writes, true) != 0 &&
           (count(&wire::Slot::writes, false) == 0 || count(&wire::Slot::reads, false) == 1) &&
           parse_guarded([&] { return decides_blindly(plan_.code.ptx->body); }).value_or(false);
  }

  PlannedSlot from_code(const AccessLayout& seen, std::uint16_t argument, std::size_t offset) const {
    PlannedSlot planned{{seen.layout, argument, static_cast<std::uint16_t>(offset), seen.reads, seen.writes}};
    if (seen.layout.type != Type::unknown) planned.source = TypeSource::device_code;
    if (seen.layout.hints == 0) planned.slot.layout.hints = hints_;
    return planned;
  }

  /// The same pointer may be used under a constant offset and under a computed one.
  std::optional<PointerUse> use_of(std::uint32_t argument, std::uint32_t offset) const {
    PointerUse all{.escapes = !uses_ || !plan_.code.ptx_is_exact};
    for (const auto& use : uses_ ? std::span(*uses_) : std::span<const PointerUse>()) {
      const bool is_this =
          use.source == Source::whole_parameter || (use.source == Source::parameter && use.offset == offset);
      if (use.parameter != argument || !is_this) continue;
      append(all.accesses, use.accesses);
      // Among several pointers, the accesses do not tell whose type is which.
      all.escapes = all.escapes || use.escapes ||
                    (use.source == Source::whole_parameter &&
                     std::ranges::any_of(use.accesses, &PointerAccess::is_store));
    }
    return all.escapes || !all.accesses.empty() ? std::optional(all) : std::nullopt;
  }

  /// Only where every access through the pointer has been followed.
  void add_reach(wire::Slot& slot, const PointerUse& use) const {
    const auto found = addresses_.pointers.find({slot.argument, slot.offset});
    const auto is_given = [&](const wire::Term& term) {
      return term.kind != wire::Term::Kind::argument ||
             (term.a < given_->size() && term.value + (term.bits / 8) <= given_->at(term.a).size);
    };
    if (use.escapes || found == addresses_.pointers.end() || !std::ranges::all_of(addresses_.terms, is_given))
      return;
    const auto& [loads, stores] = found->second;
    const auto store_count =
        static_cast<std::size_t>(std::ranges::count_if(use.accesses, &PointerAccess::is_store));
    const bool has_all_loads = loads.count != 0 && loads.count == use.accesses.size() - store_count;
    const bool has_all_stores = stores.count == store_count;
    if (has_all_loads) slot.loads = loads.term;
    if (has_all_stores) slot.stores = stores.term;
    slot.surely_loads = slot.loads != 0 && loads.are_sure && loads.shared == 0;
    slot.surely_stores = slot.stores != 0 && stores.are_sure && stores.shared == 0;
    const bool loads_first = stores.count == 0 || loads.last < stores.first;
    slot.needs_contents = has_all_loads && has_all_stores &&
                          ((slot.surely_loads && loads_first) ||
                           (loads.accumulating == loads.count && stores.count == loads.count));
  }

  void add_argument(std::uint32_t argument, std::uint32_t offset) {
    const auto use = use_of(argument, offset);
    if (!use) return;
    const auto& declared = plan_.declared[argument];
    const auto seen = layout_from(*use);
    auto planned = from_code(seen, static_cast<std::uint16_t>(argument), offset);
    auto& slot = planned.slot;
    planned.role_is_known = !use->escapes || declared.points_to_const;
    if (use->escapes && declared.points_to_const) slot.writes = false;
    slot.is_guess = !planned.role_is_known && !plan_.symbol.starts_with("triton_");
    add_reach(slot, *use);
    if (declared.points_to_class) planned.element_bytes = seen.stride;
    if (declared.type != Type::unknown) {
      planned.source = TypeSource::signature;
      planned.element_bytes = declared.lanes * static_cast<std::uint32_t>(bytes_of(declared.type));
      slot.layout = {.type = declared.type, .computed = seen.layout.computed};
      // An index kept in the w of a float4.
      if (declared.lanes > 1 && seen.integer_words != 0) {
        slot.layout.period = static_cast<std::uint8_t>(seen.stride / 4);
        slot.layout.float_words = ~seen.integer_words;
      }
    }
    for (const auto& choice : choices_.types) {
      const bool applies =
          choice.argument ? std::cmp_equal(*choice.argument, argument) : declared.type == Type::unknown;
      if (!applies || !is_named(plan_, choice.kernel)) continue;
      slot.layout = {.type = choice.type, .computed = true};
      slot.is_chosen = true;
      planned.source = TypeSource::option;
      planned.element_bytes = 0;
    }
    plan_.slots.push_back(planned);
  }

  void add_variable(const PointerUse& use) {
    // Constants that the compiler made, such as format strings and the tables of the maths library.
    if (use.variable.starts_with('$') || use.variable.starts_with("__cudart") ||
        use.variable.starts_with("__unnamed"))
      return;
    plan_.slots.push_back(from_code(layout_from(use), wire::variable_argument, plan_.variables.size()));
    plan_.slots.back().role_is_known = !use.escapes;
    plan_.variables.push_back(use.variable);
  }

  /// Where such a pointer leads shows only on the GPU, so every allocation is a candidate.
  void add_indirect(const PointerUse& use) {
    const auto seen = layout_from(use);
    plan_.reads_elsewhere = seen.reads;
    plan_.writes_elsewhere = seen.writes;
    if (!seen.writes || seen.layout.hints == 0) return;
    plan_.slots.push_back({{{.hints = seen.layout.hints}, wire::indirect_argument, 0, false, true}});
  }

  KernelPlan& plan_;
  const WatchChoices& choices_;
  std::uint8_t hints_;
  const KernelParameters* given_ = nullptr;
  std::optional<std::vector<PointerUse>> uses_;
  AddressTerms addresses_;
};

}  // namespace

std::string_view id_of(TypeSource source) {
  switch (source) {
    case TypeSource::signature: return "signature";
    case TypeSource::device_code: return "device-code";
    case TypeSource::contents: return "contents";
    case TypeSource::option: return "option";
    case TypeSource::framework: return "framework";
  }
  unreachable();
}

Result<TypeChoice> TypeChoice::parse(std::string_view text) {
  static const Pattern form(R"(^(?:(?:(.+):)?(\d{1,4})=)?(\w+)$)");
  const auto match = form.find(text);
  const auto type = match ? parse_type((*match)[3]) : std::nullopt;
  if (!type) {
    return fail(format(
        "--type takes fp64, fp32, fp16, bf16 or int, alone or as in 2=fp16 or my_kernel:2=fp16, not \"{}\"",
        text));
  }
  return TypeChoice{std::string((*match)[1]), parse_int((*match)[2]), *type};
}

PlannedSlot KernelPlan::about(const wire::Slot& slot) const {
  const auto found = std::ranges::find_if(slots, [&](const PlannedSlot& each) {
    return each.slot.argument == slot.argument && each.slot.offset == slot.offset;
  });
  return found == slots.end() ? PlannedSlot{slot} : *found;
}

std::string KernelPlan::place_in_words(const wire::Slot& slot) const {
  if (slot.argument == wire::variable_argument && slot.offset < variables.size())
    return "variable " + demangled(variables[slot.offset]);
  if (slot.argument >= parameters.size()) return "an allocation reached through a pointer in memory";
  const auto& text = declared[slot.argument].text;
  if (parameters[slot.argument].size > 8)
    return format("argument {} (its pointer at byte {})", slot.argument, slot.offset);
  return format("argument {}{}", slot.argument, text.empty() ? "" : format(" ({})", shortened(text, 40)));
}

std::string KernelPlan::short_name() const {
  return symbol.empty() ? "a kernel without a name"
                        : shortened(replace_all(demangled_name(symbol), "(anonymous namespace)::", ""), 160);
}

std::string KernelPlan::encoded() const {
  std::string bytes;
  append_bytes(bytes, wire::PlanHeader{static_cast<std::uint32_t>(parameters.size()),
                                       static_cast<std::uint32_t>(slots.size()),
                                       static_cast<std::uint32_t>(terms.size()), watched, writes_elsewhere,
                                       !code.ptx && terms.empty() && !is_collective, counts_elements,
                                       only_copies, is_collective, list_end});
  for (const auto& parameter : parameters) append_bytes(bytes, parameter);
  for (const auto& planned : slots) append_bytes(bytes, planned.slot);
  for (const auto& term : terms) append_bytes(bytes, term);
  for (const auto& variable : variables) bytes += variable + '\0';
  return bytes;
}

void KernelPlan::add_fusion(const XlaFusion& fusion) {
  using Kind = wire::Term::Kind;
  operations = fusion.operations;
  makes_masks = fusion.has_mask;
  if (fusion.picks_integers && !fusion.tests_for_nan) deciding = Deciding::picks;
  only_moves = !fusion.computes && fusion.has_mask;
  auto arrays = fusion.operands;
  append(arrays, fusion.results);
  // Older releases pass an array only once, even where it is both an operand and a result.
  if (arrays.size() != parameters.size() || arrays.size() != slots.size() ||
      has(mapped(arrays, &XlaArray::bytes), 0U))
    return;
  const auto add = [&](wire::Term term) {
    terms.push_back(term);
    return static_cast<std::uint16_t>(terms.size() - 1);
  };
  terms = {{}};
  const auto zero = add({.kind = Kind::constant});
  for (auto& planned : slots) {
    auto& slot = planned.slot;
    const auto& array = arrays.at(slot.argument);
    const auto last = add({.kind = Kind::constant, .value = static_cast<std::int64_t>(array.bytes) - 1});
    const auto pointer = add({Kind::argument, 64, slot.argument});
    const auto bytes = add({Kind::add, 64, pointer, add({Kind::either, 64, zero, last})});
    slot.writes = slot.argument >= fusion.operands.size();
    slot.reads = !slot.writes;
    (slot.writes ? slot.stores : slot.loads) = bytes;
    if (!slot.is_chosen) slot.layout = {.type = array.type};
    slot.is_guess = false;
    slot.is_whole_array = planned.role_is_known = true;
    planned.shape = array.shape;
    planned.library_call = array.library_call;
  }
}

KernelPlan plan_kernel(const std::string& symbol, const std::optional<KernelParameters>& parameters,
                       KernelCode code, const WatchChoices& choices) {
  KernelPlan plan{.symbol = symbol, .name = demangled(symbol), .code = std::move(code)};
  plan.watched = choices.kernels.empty() ||
                 std::ranges::any_of(choices.kernels, [&](const auto& part) { return is_named(plan, part); });
  if (!plan.watched) return plan;
  plan.declared = declared_arguments(plan.name);
  const auto& known = parameters ? parameters : plan.code.parameters;
  if (known) KernelPlanner(plan, choices).plan(*known);
  if (!known || plan.encoded().size() > wire::longest_message) {
    plan.gap = known ? "the arguments of kernels that have too many"
                     : "the arguments of kernels whose parameters neither the driver nor a cubin tells";
    plan.parameters.clear();
    plan.slots.clear();
    plan.terms.clear();
    plan.variables.clear();
    plan.writes_elsewhere = true;
  }
  return plan;
}

}  // namespace warpmend
