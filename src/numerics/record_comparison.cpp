#include "numerics/record_comparison.hpp"

#include <algorithm>
#include <map>

#include "util/format.hpp"

namespace warpmend {
namespace {

struct FieldPair {
  const NpyField* ours = nullptr;
  const NpyField* theirs = nullptr;

  ElementType precision() const {
    return std::ranges::min(*ours->type, *theirs->type, {}, &ElementType::fraction_bits);
  }
};

std::string content_of(const NpyField& field) {
  return field.shape.empty() ? field.kind : format("({}) {}", field.shape, field.kind);
}

std::vector<FieldPair> pair_fields(const NpyElement& reference, const NpyElement& candidate,
                                   ComparedPart& part) {
  std::multimap<std::string_view, const NpyField*> free;
  for (const auto& field : candidate.fields) free.emplace(field.name, &field);
  std::vector<FieldPair> pairs;
  for (const auto& ours : reference.fields) {
    const auto [first, last] = free.equal_range(ours.name);
    const auto* theirs = first == last ? nullptr : free.extract(first).mapped();
    if (!theirs) {
      part.shape.add(format("field \"{}\" is only in the reference", ours.name));
    } else if (content_of(ours) != content_of(*theirs) || ours.type.has_value() != theirs->type.has_value()) {
      part.shape.add(format("{}the reference holds {}, the candidate {}",
                            ours.name.empty() ? "" : format("in field \"{}\", ", ours.name), content_of(ours),
                            content_of(*theirs)));
    } else {
      pairs.push_back({&ours, theirs});
    }
  }
  for (const auto& [name, field] : free)
    part.shape.add(format("field \"{}\" is only in the candidate", name));
  return pairs;
}

/// Strings are filled up with zeros, to a width that is no part of their value.
std::string_view bytes_of(const NpyField& field, std::string_view record) {
  const auto bytes = record.substr(field.offset, field.size);
  return field.type || !field.shape.empty() ? bytes : bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

void decode(const NpyField& field, std::string_view record, std::vector<Number>& numbers) {
  numbers.resize(field.size / field.type->size);
  field.type->decode(bytes_of(field, record), numbers);
}

std::string shown(const NpyField& field, std::string_view record) {
  std::string text(bytes_of(field, record).substr(0, 400));
  std::erase(text, '\0');
  return format("\"{}\"", shortened(printable(text), 60));
}

void set_padding_aside(const NpyElement& element, std::string_view side, ComparedPart& part) {
  auto padding = element.size;
  for (const auto& field : element.fields) padding -= field.size;
  if (padding > 0)
    part.set_aside.push_back({"byte", format("of padding in each record of the {}", side), padding});
}

void note_unknown_types(const std::vector<FieldPair>& pairs, ComparedPart& part) {
  const auto unknown = std::ranges::find_if(
      pairs, [](const FieldPair& pair) { return !pair.ours->type && !pair.ours->kind.ends_with("strings"); });
  if (unknown != pairs.end())
    part.notes.push_back(
        format("Compared as bytes, since {} is no known type of number.", unknown->ours->kind));
}

}  // namespace

void compare_records(ArrayReader& reference, ArrayReader& candidate, Tally& tally, ComparedPart& part) {
  const auto pairs = pair_fields(reference.element(), candidate.element(), part);
  const auto where = [&](std::uint64_t index, const NpyField& field) {
    return format("{}{}{}", reference.place_of(index), field.name.empty() ? "" : ".", field.name);
  };
  std::vector<Number> our_numbers;
  std::vector<Number> their_numbers;
  std::uint64_t numbers_in_record = 0;
  for (std::uint64_t index = 0;; ++index) {
    const auto ours = reference.read_element();
    const auto theirs = candidate.read_element();
    if (!ours || !theirs) {
      if (ours || theirs)
        part.shape.add(format("only the {} has data in its elements", ours ? "reference" : "candidate"));
      break;
    }
    numbers_in_record = 0;
    for (std::uint32_t column = 0; column < pairs.size(); ++column) {
      const auto& [our_field, their_field] = pairs[column];
      if (our_field->type) {
        decode(*our_field, *ours, our_numbers);
        decode(*their_field, *theirs, their_numbers);
        tally.set_precision(pairs[column].precision());
        for (std::size_t i = 0; i < our_numbers.size(); ++i)
          tally.add(our_numbers[i], their_numbers.at(i), 0, column);
        numbers_in_record += our_numbers.size();
        continue;
      }
      ++part.other_items;
      if (bytes_of(*our_field, *ours) == bytes_of(*their_field, *theirs)) continue;
      part.text.add(part.text.wants_example() ? format("{}: {} against {}", where(index, *our_field),
                                                       shown(*our_field, *ours), shown(*their_field, *theirs))
                                              : "");
    }
  }
  part.numbers = tally.finish([&](const ValuePlace& place) {
    return where(place.index / numbers_in_record, *pairs[place.column].ours);
  });
  if (part.numbers.worst) part.numbers.precision = pairs[part.numbers.worst->place.column].precision();
  set_padding_aside(reference.element(), "reference", part);
  set_padding_aside(candidate.element(), "candidate", part);
  note_unknown_types(pairs, part);
}

}  // namespace warpmend
