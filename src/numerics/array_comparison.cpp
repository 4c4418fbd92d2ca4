#include "numerics/array_comparison.hpp"

#include <algorithm>

#include "numerics/record_comparison.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::size_t batch_size = 4096;

template <typename Visit>
void walk_pairs(const BatchSource& reference, const BatchSource& candidate, std::string_view noun,
                ComparedPart& part, Visit visit) {
  std::vector<Number> ours(batch_size);
  std::vector<Number> theirs(batch_size);
  std::uint64_t our_total = 0;
  std::uint64_t their_total = 0;
  for (bool more = true; more;) {
    const auto our_count = reference(ours);
    const auto their_count = candidate(theirs);
    for (std::size_t i = 0; i < std::min(our_count, their_count); ++i) visit(ours[i], theirs[i]);
    our_total += our_count;
    their_total += their_count;
    more = std::max(our_count, their_count) == batch_size;
  }
  if (our_total != their_total)
    part.shape.add(format("the reference has {}, the candidate {}", counted(our_total, noun), their_total));
}

void compare_bytes(ArrayReader& reference, ArrayReader& candidate, ComparedPart& part) {
  walk_pairs(batches_of(reference), batches_of(candidate), "byte", part, [&](Number ours, Number theirs) {
    if (ours.value != theirs.value) {
      part.text.add(part.text.wants_example()
                        ? format("byte {}: {} against {}", part.other_items, ours.value, theirs.value)
                        : "");
    }
    ++part.other_items;
  });
  part.notes.emplace_back("Compared as bytes, since it holds no numbers of a known type; --dtype names one.");
}

/// Why the values of the two cannot be paired; empty if they can.
std::string obstacle_between(const ArrayReader& reference, const ArrayReader& candidate) {
  const bool both_are_npy = reference.shape() && candidate.shape();
  if (both_are_npy && reference.content() != candidate.content())
    return format("the reference holds {}, the candidate {}", reference.content(), candidate.content());
  if (both_are_npy && reference.shape() != candidate.shape()) {
    return format("the reference has the shape {}, the candidate {}", shape_in_words(*reference.shape()),
                  shape_in_words(*candidate.shape()));
  }
  if (reference.holds_numbers() != candidate.holds_numbers())
    return format("only the {} holds numbers", reference.holds_numbers() ? "reference" : "candidate");
  if (!both_are_npy && !reference.holds_numbers() && (reference.shape() || candidate.shape()))
    return format("only the {} is an .npy file", reference.shape() ? "reference" : "candidate");
  return {};
}

}  // namespace

BatchSource batches_of(ArrayReader& array) {
  return [&array](std::span<Number> numbers) { return array.read(numbers); };
}

void tally_pairs(const BatchSource& reference, const BatchSource& candidate, const ArrayReader& shaped,
                 Tally& tally, ComparedPart& part) {
  walk_pairs(reference, candidate, "value", part,
             [&](Number ours, Number theirs) { tally.add(ours, theirs); });
  part.numbers = tally.finish([&](const ValuePlace& place) { return shaped.place_of(place.index); });
}

ComparedPart compare_arrays(ArrayReader& reference, ArrayReader& candidate, Tally& tally) {
  ComparedPart part;
  if (auto obstacle = obstacle_between(reference, candidate); !obstacle.empty()) {
    part.shape.add(std::move(obstacle));
    return part;
  }
  if (reference.by_columns() != candidate.by_columns()) {
    reference.read_by_rows();
    candidate.read_by_rows();
  }
  if (reference.holds_numbers()) {
    tally_pairs(batches_of(reference), batches_of(candidate), reference.shape() ? reference : candidate,
                tally, part);
    if (reference.type().name() != candidate.type().name()) {
      part.notes.push_back(format("The reference holds {}, the candidate {}.", reference.type().name(),
                                  candidate.type().name()));
    }
  } else if (reference.shape() && !reference.element().is_pickled) {
    compare_records(reference, candidate, tally, part);
  } else {
    compare_bytes(reference, candidate, part);
  }
  return part;
}

}  // namespace warpmend
