#pragma once

#include <cstdint>
#include <optional>

#include "commands/trace/finding_context.hpp"

namespace warpmend {

/// Where two runs of a process part.
struct Divergence {
  enum class Kind : std::uint8_t {
    /// With equal inputs.
    output,
    input,
    /// Another kernel, or none.
    sequence,
  };

  Kind kind = Kind::output;
  std::uint64_t launch = 0;

  auto operator<=>(const Divergence&) const = default;
};

/// The first launch with equal inputs and different outputs, or else the first difference of any kind.
std::optional<Divergence> find_divergence(const ProcessRecord& first, const ProcessRecord& other);

enum class DifferenceSize : std::uint8_t { rounding, order, gross };

struct BufferDifference {
  DifferenceSize size = DifferenceSize::gross;
  std::size_t differing = 0;
  std::size_t numbers = 0;
  /// The worst, in bytes from the start.
  std::size_t offset = 0;
  double one = 0;
  double other = 0;
  double relative = 0;
};

/// Nothing when they are equal. What is not floating is read as 32-bit integers.
std::optional<BufferDifference> difference_between(const TypedBytes& one, std::string_view other);

/// `copies` are those of that launch in several runs, of which the context saw the first.
TraceFinding divergence_finding(const FindingContext& context, Divergence divergence,
                                const std::vector<BufferCopies>& copies);

}  // namespace warpmend
