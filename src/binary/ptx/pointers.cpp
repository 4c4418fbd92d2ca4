// Follows a kernel's pointers from its parameters to its loads and stores. Each register gets one value for
// the whole kernel, which loses little, as compilers write PTX with a register for each result.
#include "binary/ptx/pointers.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "util/byte_reader.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

using Names = std::initializer_list<std::string_view>;
using Operand = PtxStatement::Operand;
using Source = PointerUse::Source;

constexpr std::size_t most_origins = 64;
constexpr int most_passes = 100;
constexpr std::uint64_t from_memory = 1;

struct Declared {
  std::string_view name;
  KernelParameter place;
};

/// `.param .u64 .ptr .align 4 name` or `.param .align 8 .b8 name[24]`
std::vector<Declared> declared_parameters(std::string_view text) {
  static const Pattern form(
      R"(\.param\s+(?:\.align\s+(\d{1,4})\s+)?\.[a-z]+(\d{1,3})\b[^,]*?\s([\w$%]+)\s*(?:\[(\d{1,6})\])?\s*(?:,|$))");
  std::vector<Declared> found;
  std::uint64_t offset = 0;
  for (const auto& match : form.find_all(text)) {
    const auto element = std::max(*parse_int(match[2]) / 8, 1);
    offset = round_up(offset, std::max(parse_int(match[1]).value_or(element), 1));
    const auto size = static_cast<std::uint32_t>(element * parse_int(match[4]).value_or(1));
    if (offset + size > 65535) throw Malformed("a kernel's parameters are larger than any GPU takes");
    found.push_back({match[3], {static_cast<std::uint32_t>(offset), size}});
    offset += size;
  }
  return found;
}

bool is_number(std::string_view word) { return word.front() >= '0' && word.front() <= '9'; }
bool is_private(const PtxStatement& statement) {
  return statement.has("shared") || statement.has("local") || statement.has("param");
}
bool is_load(const PtxStatement& statement) {
  return statement.operation == "ld" || statement.operation == "ldu" ||
         statement.opcode.starts_with("wmma.load");
}
bool is_store(const PtxStatement& statement) {
  return has(Names{"st", "red", "atom"}, statement.operation) || statement.opcode.starts_with("wmma.store");
}

class PointerFlow {
 public:
  explicit PointerFlow(const PtxFunction& kernel) : parameters_(declared_parameters(kernel.parameters)) {
    for (const auto& instruction : read_ptx_body(kernel.body).instructions) {
      const auto& statement = statements_.emplace_back(instruction);
      if (!writes_register(statement)) continue;
      for (const auto word : statement.operands.front().words) values_[word];
    }
  }

  std::optional<std::vector<PointerUse>> follow() {
    for (int pass = 0; std::exchange(changed_, false); ++pass) {
      if (pass == most_passes) return std::nullopt;
      for (const auto& statement : statements_) {
        if (writes_register(statement)) evaluate(statement);
      }
    }
    for (const auto& statement : statements_) record(statement);
    if (too_many_) return std::nullopt;
    std::erase_if(uses_, [](const PointerUse& use) { return use.accesses.empty() && !use.escapes; });
    return std::move(uses_);
  }

 private:
  static bool writes_register(const PtxStatement& statement) {
    return !statement.operands.front().is_address && !has(Names{"bra", "brx", "call"}, statement.operation);
  }

  PtxValue origin(PointerUse use) {
    auto found = std::ranges::find_if(uses_, [&](const PointerUse& known) {
      return std::tie(known.source, known.parameter, known.offset, known.variable) ==
             std::tie(use.source, use.parameter, use.offset, use.variable);
    });
    if (found == uses_.end() && uses_.size() == most_origins) {
      too_many_ = true;
      return {};
    }
    if (found == uses_.end()) found = uses_.insert(found, std::move(use));
    return {std::uint64_t{1} << static_cast<unsigned>(found - uses_.begin()), made_as::given, {0, 0}};
  }

  std::optional<std::uint32_t> parameter_named(std::string_view word) const {
    const auto found = std::ranges::find(parameters_, word, &Declared::name);
    return found == parameters_.end()
               ? std::nullopt
               : std::optional(static_cast<std::uint32_t>(found - parameters_.begin()));
  }

  PtxValue value_of(std::string_view word, std::int64_t constant) {
    if (is_number(word)) return {0, made_as::given, Congruence{0, 0} + Congruence{0, constant}};
    if (const auto found = values_.find(word); found != values_.end()) return found->second;
    if (const auto parameter = parameter_named(word)) return origin({Source::whole_parameter, *parameter});
    if (word.starts_with("__local_depot")) return {0, 0, Congruence::any()};
    if (word.front() == '%' || word == "WARP_SZ") return {0, made_as::integer, Congruence::any()};
    return origin({.source = Source::variable, .variable = std::string(word)});
  }

  PtxValue operand_value(const PtxStatement& statement, std::size_t index) {
    PtxValue value;
    if (index >= statement.operands.size()) return value;
    const auto& operand = statement.operands[index];
    for (const auto word : operand.words) value = value.joined(value_of(word, operand.constant));
    return value;
  }

  /// A 64-bit argument is taken for a pointer until it is multiplied, or added to another.
  static Congruence as_number(const PtxValue& value) {
    return value.origins != 0 ? Congruence::any() : value.offset;
  }

  static PtxValue sum(const PtxValue& a, const PtxValue& b) {
    return {a.origins | b.origins, 0,
            a.origins != 0 && b.origins != 0 ? Congruence::any() : a.offset + b.offset};
  }

  PtxValue address_arithmetic(const PtxStatement& statement) {
    const auto operation = statement.operation;
    const auto a = operand_value(statement, 1);
    const auto b = operand_value(statement, 2);
    const PtxValue product{0, 0, statement.has("hi") ? Congruence::any() : as_number(a) * as_number(b)};
    if (operation == "add") return sum(a, b);
    if (operation == "sub") return sum(a, {0, 0, as_number(b) * Congruence{0, -1}});
    if (operation == "mul") return product;
    if (operation == "mad") return sum(product, operand_value(statement, 3));
    if (operation == "shl" && b.offset.modulus == 0 && b.offset.residue >= 0 && b.offset.residue < 30) {
      return {0, 0, as_number(a) * Congruence{0, std::int64_t{1} << static_cast<unsigned>(b.offset.residue)}};
    }
    if (operation == "selp") return a.joined(b);
    if (has(Names{"mov", "cvt", "cvta", "shfl"}, operation)) return a;
    const bool keeps_pointer = has(Names{"and", "or", "xor", "min", "max"}, operation);
    return {keeps_pointer ? a.origins | b.origins : 0, 0, Congruence::any()};
  }

  std::uint8_t made_by(const PtxStatement& statement) {
    const auto operation = statement.operation;
    std::uint8_t sources = 0;
    for (std::size_t i = 1; i < statement.operands.size(); ++i) {
      const bool is_data =
          i == 1 || (operation == "selp" && i == 2) || !has(Names{"selp", "shfl", "shl", "shr"}, operation);
      if (is_data) sources |= operand_value(statement, i).made;
    }
    const bool from_float =
        statement.has("f32") || statement.has("f64") || statement.has("f16") || statement.has("bf16");
    if (has(Names{"mov", "selp", "shfl", "and", "or", "xor", "prmt", "lop3", "shl", "shr", "bfi", "bfe"},
            operation) ||
        (operation == "cvt" && !from_float)) {
      return sources == made_as::given ? sources | (statement.made & made_as::any_float) : sources;
    }
    if (operation == "setp") return 0;
    if ((statement.made & made_as::any_float) != 0) return statement.made;
    // Integer arithmetic on a float's bits, as in exp and ldexp, makes a float.
    return made_as::integer | (operation == "cvt" ? 0 : sources & made_as::any_float);
  }

  PtxValue loaded(const PtxStatement& statement, const Operand& address, std::size_t element) {
    PtxValue value{0, static_cast<std::uint8_t>((statement.made & made_as::any_float) | made_as::given),
                   Congruence::any()};
    if (statement.bytes != 8 || statement.made == made_as::f64) return value;
    if (const auto parameter = parameter_named(address.words.front())) {
      return origin(
          {Source::parameter, *parameter, static_cast<std::uint32_t>(address.constant + (8 * element))});
    }
    const auto from = value_of(address.words.front(), 0).origins;
    for_each_use(from, [&](const PointerUse& use, std::uint64_t bit) {
      if (use.source == Source::whole_parameter) value.origins |= bit;
    });
    if (value.origins == 0 && !is_private(statement) && from != 0) value.origins = from_memory;
    return value;
  }

  void evaluate(const PtxStatement& statement) {
    const auto* address = statement.address();
    PtxValue value;
    if (!address) {
      value = address_arithmetic(statement);
      value.made = made_by(statement);
    }
    const auto& results = statement.operands.front().words;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (address) value = loaded(statement, *address, i);
      auto& known = values_[results[i]];
      const auto joined = known.joined(value);
      changed_ = changed_ || joined != known;
      known = joined;
    }
  }

  template <typename Visit>
  void for_each_use(std::uint64_t origins, Visit visit) {
    for (; origins != 0; origins &= origins - 1)
      visit(uses_[std::countr_zero(origins)], origins & ~(origins - 1));
  }

  void let_escape(const Operand& operand) {
    for (const auto word : operand.words) {
      for_each_use(value_of(word, 0).origins & ~from_memory,
                   [](PointerUse& use, std::uint64_t) { use.escapes = true; });
    }
  }

  void add_access(const PtxStatement& statement, const Operand& address, PointerAccess access,
                  std::size_t element) {
    auto base = value_of(address.words.front(), 0);
    // An index that was loaded from memory is no pointer.
    if (base.origins != from_memory) base.origins &= ~from_memory;
    if (base.origins == 0 && statement.has("global")) base.origins = from_memory;
    access.offset = base.offset + Congruence{0, address.constant} +
                    Congruence{0, static_cast<std::int64_t>(element * access.bytes)};
    if (access.offset.modulus < 0 || statement.operation == "wmma") access.offset = Congruence::any();
    for_each_use(base.origins, [&](PointerUse& use, std::uint64_t) { use.accesses.push_back(access); });
  }

  void record(const PtxStatement& statement) {
    const auto* address = statement.address();
    if (!address || statement.operation.starts_with("prefetch")) return;
    const auto type = static_cast<std::uint8_t>(statement.made & made_as::any_float);
    if (is_load(statement)) {
      for (std::size_t i = 0; !is_private(statement) && i < statement.operands.front().words.size(); ++i) {
        add_access(statement, *address, {false, type, statement.bytes}, i);
      }
    } else if (is_store(statement)) {
      record_store(statement, *address, type);
    } else if (statement.opcode.starts_with("cp.async.c") && statement.operands.size() > 1 &&
               !statement.operands[1].words.empty()) {
      add_access(statement, statement.operands[1], {}, 0);
    } else {
      for (const auto& operand : statement.operands) let_escape(operand);
    }
  }

  void record_store(const PtxStatement& statement, const Operand& address, std::uint8_t type) {
    const bool is_matrix = statement.operation == "wmma";
    const auto& data =
        is_matrix && statement.operands.size() > 1 ? statement.operands[1] : statement.operands.back();
    let_escape(data);
    if (is_private(statement)) return;
    const bool is_atomic = statement.operation == "atom" || statement.operation == "red";
    for (std::size_t i = 0; i < data.words.size(); ++i) {
      auto made = value_of(data.words[i], 0).made;
      if ((made & (made_as::any_float | made_as::integer)) == 0) made |= type;
      if (is_atomic && (statement.has("add") || statement.has("min") || statement.has("max")))
        made = statement.made;
      add_access(statement, address, {true, made, statement.bytes}, i);
      if (is_atomic) add_access(statement, address, {false, type, statement.bytes}, i);
    }
  }

  std::vector<Declared> parameters_;
  std::vector<PtxStatement> statements_;
  std::unordered_map<std::string_view, PtxValue> values_;
  std::vector<PointerUse> uses_{{Source::memory}};
  bool changed_ = true;
  bool too_many_ = false;
};

}  // namespace

KernelParameters ptx_parameters(const PtxFunction& kernel) {
  return mapped(declared_parameters(kernel.parameters), &Declared::place);
}

std::optional<std::vector<PointerUse>> pointer_uses(const PtxFunction& kernel) {
  return PointerFlow(kernel).follow();
}

}  // namespace warpmend
