// The scan kernel's orders.
#pragma once

#include "protocol.hpp"

namespace warpmend::wire {

inline constexpr unsigned scan_threads = 256;
/// A warp takes a tile at a time, each thread eight vectors of four words.
inline constexpr Address tile_bytes = 4096;

/// What a tile held when it was last looked at: for each thread, a bit for each word that may be a NaN and
/// one for each vector that may hold an infinity. That is 3.9% of the tile.
struct TileMarks {
  std::array<std::uint32_t, 32> nans;
  std::array<std::uint32_t, 8> infinities;
};

enum class Look : std::uint8_t {
  /// Bring the marks up to date.
  remember,
  /// The same, and report what is newly marked.
  compare,

  /// Report all that is not finite. This and the rest leave the marks alone.
  whole_array,
  /// Report any NaN as the host's.
  from_host,
  /// Whether the first word is the poison.
  poison,
  magnitude,
  digest_input,
  digest_output,
};

constexpr bool keeps_marks(Look look) { return look < Look::whole_array; }

/// A range of whole words whose marks are contiguous.
struct Piece {
  Address begin;
  /// Those of the tile that `begin` is in.
  Address marks;
  Layout layout;
  std::uint32_t words;
  /// Words from the start of the buffer, or of its tensor, to `begin`.
  std::uint32_t position;
  Look look;
  std::uint8_t buffer;
};

/// In GPU memory, one for each slot of the Board, and zero between steps.
struct Tally {
  std::array<Place, sighting_kinds> found;
  std::array<std::uint64_t, buffers_per_step> digests_before;
  std::array<std::uint64_t, buffers_per_step> digests;
  std::array<Contents, buffers_per_step> contents;
  /// A bit for each buffer whose contents are not zero.
  std::uint32_t noted;
  std::uint32_t blocks_done;
};

inline constexpr std::size_t pieces_per_job = buffers_per_step;

/// A job without its pieces.
struct JobHeader {
  Address board = 0;
  Address tally = 0;
  /// Of the steps whose scans had something to tell.
  Address count = 0;
  std::uint32_t slot = 0;
  std::uint32_t sequence = 0;
  std::uint32_t site = 0;
  /// With `is_optional`, its pieces are passed over as long as the count is this.
  std::uint32_t count_when_finite = 0;
  bool is_optional = false;
  std::uint8_t piece_count = 0;
  /// It is the step's last, and so publishes the tally.
  bool ends_step = false;
  bool has_digests = false;
  bool sends_buffers = false;
};

struct Job : JobHeader {
  std::array<Piece, pieces_per_job> pieces{};
};

constexpr Address tiles_of(const Piece& piece) {
  return ((piece.begin + Address{piece.words} * 4 - 1) / tile_bytes) - (piece.begin / tile_bytes) + 1;
}

}  // namespace warpmend::wire
