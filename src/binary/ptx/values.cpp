#include "binary/ptx/values.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <tuple>

#include "binary/ptx/lexer.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

/// Products of two numbers below this cannot overflow.
constexpr std::int64_t largest_tracked = 1 << 30;

Congruence reduced(std::int64_t modulus, std::int64_t residue) {
  if (modulus > largest_tracked || (modulus == 0 && std::abs(residue) > largest_tracked))
    return Congruence::any();
  return {modulus, modulus == 0 ? residue : ((residue % modulus) + modulus) % modulus};
}

std::int64_t number_in(std::string_view word) {
  const bool is_hex = word.starts_with("0x");
  std::int64_t number = 0;
  const auto read =
      std::from_chars(word.data() + (is_hex ? 2 : 0), word.data() + word.size(), number, is_hex ? 16 : 10);
  return read.ec == std::errc() ? std::min(number, largest_tracked + 1) : largest_tracked + 1;
}

/// Nothing for a modifier that is no type.
std::optional<std::pair<std::uint8_t, std::uint32_t>> type_named(std::string_view name) {
  const std::uint32_t copies = name.ends_with("x2") ? 2 : 1;
  if (copies == 2) name.remove_suffix(2);
  if (name == "bf16") return std::pair(made_as::bf16, 2 * copies);
  if (name == "tf32") return std::pair(made_as::f32, 4U);
  const auto bits = name.size() > 1 ? parse_int(name.substr(1)).value_or(0) : 0;
  if (bits < 8 || bits > 128 || !contains("fsub", name.substr(0, 1))) return std::nullopt;
  const auto bytes = static_cast<std::uint32_t>(bits) / 8 * copies;
  if (name.front() != 'f') return std::pair(name.front() == 'b' ? std::uint8_t{0} : made_as::integer, bytes);
  if (bits == 16) return std::pair(made_as::f16, bytes);
  return std::pair(bits == 64 ? made_as::f64 : made_as::f32, bytes);
}

}  // namespace

Congruence Congruence::joined(Congruence other) const {
  if (modulus < 0 || other.modulus < 0) return modulus < 0 ? other : *this;
  return reduced(std::gcd(std::gcd(modulus, other.modulus), residue - other.residue), residue);
}

Congruence Congruence::operator+(Congruence other) const {
  if (modulus < 0 || other.modulus < 0) return {};
  return reduced(std::gcd(modulus, other.modulus), residue + other.residue);
}

Congruence Congruence::operator*(Congruence other) const {
  if (modulus < 0 || other.modulus < 0) return {};
  return reduced(
      std::gcd(modulus * other.modulus, std::gcd(modulus * other.residue, residue * other.modulus)),
      residue * other.residue);
}

PtxStatement::PtxStatement(const PtxInstruction& instruction)
    : opcode(instruction.opcode), operation(operation_of(opcode)) {
  for (auto rest = opcode.substr(operation.size()); !rest.empty() && bytes == 0;) {
    const auto modifier = operation_of(rest.substr(1));
    if (const auto type = type_named(modifier)) std::tie(made, bytes) = *type;
    rest.remove_prefix(modifier.size() + 1);
  }
  PtxLexer lexer(instruction.text.substr(std::min(opcode.size(), instruction.text.size())));
  operands.emplace_back();
  int depth = 0;
  bool negative = false;
  for (auto token = lexer.next(); !token.empty() && token != ";"; token = lexer.next()) {
    auto& operand = operands.back();
    const char mark = token.front();
    if (mark >= '0' && mark <= '9') operand.constant = negative ? -number_in(token) : number_in(token);
    if (PtxLexer::in_word(mark)) operand.words.push_back(token);
    negative = mark == '-';
    if (mark == '[') operand.is_address = true;
    if (mark == '[' || mark == '{' || mark == '(') ++depth;
    if (mark == ']' || mark == '}' || mark == ')') --depth;
    if (mark == ',' && depth == 0) operands.emplace_back();
  }
}

bool PtxStatement::has(std::string_view modifier) const {
  for (auto at = opcode.find(modifier); at != std::string_view::npos; at = opcode.find(modifier, at + 1)) {
    const auto after = opcode.substr(at + modifier.size());
    if (at > 0 && opcode[at - 1] == '.' && (after.empty() || after.front() == '.' || after.front() == ':'))
      return true;
  }
  return false;
}

const PtxStatement::Operand* PtxStatement::address() const {
  const auto found = std::ranges::find_if(
      operands, [](const Operand& each) { return each.is_address && !each.words.empty(); });
  return found == operands.end() ? nullptr : &*found;
}

}  // namespace warpmend
