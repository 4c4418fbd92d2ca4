#include "commands/trace/buffer_summary.hpp"

#include <algorithm>
#include <cmath>

#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

bool is_poison(std::string_view number) {
  const ByteReader reader(number, "a number");
  for (std::size_t at = 0; at < number.size(); at += 2) {
    if (reader.u16(at) != wire::poison_half) return false;
  }
  return true;
}

/// Whether the first `width` numbers of every `period` are the same.
bool repeats(const TypedBytes& data, std::size_t period, std::size_t width) {
  if (data.count() < 4 * period) return false;
  for (std::size_t i = period; i < data.count(); ++i) {
    if (i % period < width && data.is_number(i) && data.at(i) != data.at(i % period)) return false;
  }
  return true;
}

Degeneracy degeneracy_of(const TypedBytes& data, const BufferSummary& summary) {
  if (summary.numbers < 2 || summary.nans + summary.infinities + summary.poisoned != 0)
    return Degeneracy::none;
  if (summary.zeros == summary.numbers) return Degeneracy::all_zero;
  if (summary.least == summary.greatest) return Degeneracy::all_equal;
  // Coordinates come first, and a mass or charge after them. Plain arrays may hold them interleaved.
  const bool same = data.lanes > 1 ? repeats(data, data.lanes, std::min<std::size_t>(data.lanes, 3))
                                   : repeats(data, 3, 3) || repeats(data, 4, 4);
  return same ? Degeneracy::same_point : Degeneracy::none;
}

}  // namespace

BufferSummary summarise(const TypedBytes& data) {
  BufferSummary summary;
  const auto size = bytes_of(data.layout.type);
  for (std::size_t i = 0; i < data.count(); ++i) {
    if (!data.is_number(i)) continue;
    ++summary.numbers;
    const double value = data.at(i);
    if (std::isfinite(value)) {
      summary.least = std::min(summary.least.value_or(value), value);
      summary.greatest = std::max(summary.greatest.value_or(value), value);
      if (value == 0) ++summary.zeros;
    } else if (std::isinf(value)) {
      ++summary.infinities;
    } else if (is_poison(data.bytes.substr(i * size, size))) {
      if (summary.poisoned++ == 0) summary.first_poisoned = i;
    } else if (summary.nans++ == 0) {
      summary.first_nan = i;
    }
  }
  summary.degeneracy = degeneracy_of(data, summary);
  return summary;
}

std::string summary_in_words(const BufferSummary& summary) {
  auto words = counted(summary.numbers, "number");
  if (summary.zeros == summary.numbers) return words + ", all zero";
  if (summary.least) {
    words += summary.least == summary.greatest
                 ? format(" of {:g}", *summary.least)
                 : format(" from {:g} to {:g}", *summary.least, *summary.greatest);
  }
  for (const auto& [count, what] : {std::pair(summary.zeros, "zero"),
                                    {summary.infinities, "infinite"},
                                    {summary.nans, "NaN"},
                                    {summary.poisoned, "never written"}}) {
    if (count != 0) words += format(", {} {}", count, what);
  }
  return words;
}

std::string as_npy(const TypedBytes& data) {
  const auto type = data.layout.type;
  const auto lanes = is_floating(type) && data.count() % data.lanes == 0 ? data.lanes : 1;
  const auto shape = lanes == 1 ? format("{},", data.count()) : format("{}, {}", data.count() / lanes, lanes);
  const auto code = is_floating(type) ? format("<f{}", type == Type::bf16 ? 4 : bytes_of(type)) : "|u1";
  auto header = format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", code, shape);
  constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
  header.resize(round_up(magic.size() + 2 + header.size() + 1, 64) - magic.size() - 3, ' ');
  auto file = std::string(magic) + static_cast<char>(header.size() + 1) + '\0' + header + '\n';
  const auto bytes = data.bytes.substr(0, data.count() * bytes_of(type));
  if (type != Type::bf16) return file.append(bytes);
  for (std::size_t at = 0; at < bytes.size(); at += 2) file.append(2, '\0').append(bytes.substr(at, 2));
  return file;
}

}  // namespace warpmend
