// One thread's share of a scan. Threads share nothing but atomics, so tests can run them one after another.
#pragma once

#include "scan_judge.hpp"

namespace warpmend::wire {

struct alignas(16) Vector {
  Word x, y, z, w;
};

#ifdef __CUDACC__
using Wide = unsigned long long;
SCAN_INLINE Vector load_vector(Address address) {
  Vector v;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "l"(address));
  return v;
}
SCAN_INLINE void flip(Word& bits, Word which) { atomicXor(&bits, which); }
SCAN_INLINE void count_up(Word& count) { atomicAdd(&count, 1); }
SCAN_INLINE void add_to(std::uint64_t& sum, std::uint64_t more) {
  atomicAdd(reinterpret_cast<Wide*>(&sum), more);
}
// Reading first spares most threads the atomic, where a whole array is masked.
SCAN_INLINE void keep_larger(std::uint64_t& kept, std::uint64_t value) {
  if (static_cast<volatile std::uint64_t&>(kept) < value) atomicMax(reinterpret_cast<Wide*>(&kept), value);
}
SCAN_INLINE void keep_larger(Word& kept, Word value) {
  if (static_cast<volatile Word&>(kept) < value) atomicMax(&kept, value);
}
SCAN_INLINE void set_bits(Word& bits, Word which) {
  if ((static_cast<volatile Word&>(bits) & which) != which) atomicOr(&bits, which);
}
SCAN_INLINE unsigned lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }
SCAN_INLINE unsigned highest_bit(Word bits) { return 31 - __clz(static_cast<int>(bits)); }
#else
inline Vector load_vector(Address address) { return *pointer_to<const Vector>(address); }
inline void flip(Word& bits, Word which) { bits ^= which; }
inline void count_up(Word& count) { ++count; }
inline void add_to(std::uint64_t& sum, std::uint64_t more) { sum += more; }
template <typename Number>
void keep_larger(Number& kept, Number value) {
  kept = std::max(kept, value);
}
inline void set_bits(Word& bits, Word which) { bits |= which; }
inline unsigned lowest_bit(Word bits) { return __builtin_ctz(bits); }
inline unsigned highest_bit(Word bits) { return 31 - __builtin_clz(bits); }
#endif

#ifdef __CUDACC__
#define SCAN_UNROLL _Pragma("unroll")
#else
#define SCAN_UNROLL
#endif

/// One thread's 32 words of a tile. Word `n` is in its vector `n / 4`.
struct Share {
  Address first;
  /// The words that lie in the piece.
  Word inside = ~Word{0};

  SCAN_INLINE Share(const Piece& piece, Address tile, unsigned lane) : first(tile + (Address{lane} * 16)) {
    const Address size = Address{piece.words} * 4;
    if (tile >= piece.begin && tile + tile_bytes <= piece.begin + size) return;
    inside = words_below(piece.begin + size) & ~words_below(piece.begin);
  }

  SCAN_INLINE Word words_below(Address limit) const {
    if (limit <= first) return 0;
    const Address bytes = limit - first;
    const Address count = (bytes / 512 * 4) + (bytes % 512 < 16 ? bytes % 512 / 4 : 4);
    return count >= 32 ? ~Word{0} : (Word{1} << count) - 1;
  }
  SCAN_INLINE Address address(unsigned word) const {
    return first + (Address{word} / 4 * 512) + (Address{word} % 4 * 4);
  }
  SCAN_INLINE bool touches(unsigned vector) const { return (inside >> (4 * vector) & 15U) != 0; }
};

/// Sets the sign bits of the numbers whose exponent is all ones.
SCAN_INLINE Word saturated(Word word, Word exponents) {
  return (word & exponents) + (exponents & ~(exponents << 1U));
}

struct ShareMarks {
  Word nans = 0;
  Word infinities = 0;
};

template <typename Marker>
SCAN_INLINE ShareMarks mark_share(const Share& share, const Marker& marker) {
  // All loads first: eight in flight for each thread are what fills the memory bus.
  std::array<Vector, 8> vectors{};
  SCAN_UNROLL
  for (unsigned i = 0; i < 8; ++i) {
    if (share.touches(i)) vectors[i] = load_vector(share.address(4 * i));
  }
  ShareMarks marks;
  SCAN_UNROLL
  for (unsigned i = 0; i < 8; ++i) {
    const Vector v = vectors[i];
    const Word even = saturated(v.x, marker.even_exponents) | saturated(v.z, marker.even_exponents);
    const Word odd = saturated(v.y, marker.odd_exponents) | saturated(v.w, marker.odd_exponents);
    if (((even | odd) & 0x80008000U) == 0) continue;
    const std::array<Word, 4> words{v.x, v.y, v.z, v.w};
    SCAN_UNROLL
    for (unsigned n = 0; n < 4; ++n) {
      const Mark mark = marker.mark(words[n], n % 2 != 0);
      if (mark.nan) marks.nans |= 1U << (4 * i + n);
      if (mark.infinity && (share.inside >> (4 * i + n) & 1U) != 0) marks.infinities |= 1U << i;
    }
  }
  marks.nans &= share.inside;
  return marks;
}

/// Judges the chosen words in order, up to the first that is what it seems.
SCAN_RARE void report_first(const Piece& piece, Share share, Word chosen, Sighting wanted, Tally& tally) {
  Contents& contents = tally.contents[piece.buffer];
  Place& kept = wanted == from_host ? tally.found[from_host] : contents.first[wanted];
  const volatile Place& first = kept;
  if (first > place_of(piece.buffer, share.first - 4, Type::unknown)) return;
  Word passed_over = 0;
  for (unsigned n = 0; n < 32; ++n) {
    if ((chosen >> n & 1U) == 0) continue;
    const Word word = *pointer_to<const Word>(share.address(n));
    if (word == passed_over) continue;
    const Judgement judged = judge(piece, share.address(n), wanted != new_infinity);
    if (piece.layout.type == Type::unknown) passed_over = word;
    if (judged.kind == sighting_kinds || (judged.kind == doubtful && wanted == from_host)) continue;
    keep_larger(judged.kind == doubtful ? tally.found[doubtful] : kept,
                place_of(piece.buffer, judged.address, judged.type));
    if (judged.kind != doubtful) return;
  }
}

SCAN_RARE void note_changes(const Piece& piece, Share share, ShareMarks now, ShareMarks before,
                            TileMarks& kept, Tally& tally) {
  const auto lane = static_cast<unsigned>(share.first % tile_bytes / 16);
  Word vectors_inside = 0;
  Word new_infinities = 0;
  for (unsigned i = 0; i < 8; ++i) {
    if (share.touches(i)) vectors_inside |= 1U << i;
    if (((now.infinities & ~before.infinities) >> i & 1U) != 0) new_infinities |= 15U << (4 * i);
  }
  // A neighbouring piece may share the tile.
  flip(kept.nans[lane], (now.nans ^ before.nans) & share.inside);
  flip(kept.infinities[lane / 4], ((now.infinities ^ before.infinities) & vectors_inside) << (lane % 4 * 8));
  if (piece.look == Look::remember) return;
  const Word new_nans = now.nans & ~before.nans;
  if ((new_nans | new_infinities) != 0) set_bits(tally.noted, 1U << piece.buffer);
  if (new_nans != 0) report_first(piece, share, new_nans, new_nan, tally);
  if (new_infinities != 0) {
    report_first(piece, share, new_infinities & share.inside, new_infinity, tally);
  }
}

/// The tiles of a piece that one warp takes.
struct Turn {
  Address first;
  Address stride;
  unsigned lane;
};

/// In any large array of floats, some low halves spell a 16-bit NaN or infinity.
SCAN_RARE Word without_noise(const Piece& piece, Share share, Word words) {
  if (piece.layout.hints == 0 || hinted(piece, Type::f16) || hinted(piece, Type::bf16)) return words;
  for (Word rest = words; rest != 0; rest &= rest - 1) {
    const Word size = *pointer_to<const Word>(share.address(lowest_bit(rest))) & 0x7fffffffU;
    if (size < 0x7f800000) words &= ~(1U << lowest_bit(rest));
  }
  return words;
}

/// What one thread has seen of a piece that is not finite.
struct ThreadNotes {
  Address lowest = ~Address{0};
  Address highest = 0;
  Word seen = 0;
  /// In a whole array, its lowest tile with each kind of value, and the words of its share that hold one.
  std::array<Address, 2> tiles{};
  std::array<Word, 2> words{};
};

/// It reads the infinities again, so that the common path has less to keep in registers.
SCAN_RARE void note_share(const Piece& piece, Share share, ShareMarks now, ThreadNotes& notes, Tally& tally) {
  const bool is_typed = piece.layout.type != Type::unknown;
  const TypedMarker typed(is_typed ? piece.layout.type : Type::f32);
  Word infinite = 0;
  Word seen_now = 0;
  for (Word rest = now.infinities; rest != 0; rest &= rest - 1) {
    const unsigned first = 4 * lowest_bit(rest);
    const Vector v = load_vector(share.address(first));
    const std::array<Word, 4> words{v.x, v.y, v.z, v.w};
    SCAN_UNROLL
    for (unsigned n = 0; n < 4; ++n) {
      const Mark mark =
          is_typed ? typed.mark(words[n], n % 2 != 0) : UntypedMarker::mark(words[n], n % 2 != 0);
      if (!mark.infinity || (share.inside >> (first + n) & 1U) == 0) continue;
      infinite |= 1U << (first + n);
      seen_now |= mark.positive_infinity ? seen::positive_infinity : 0;
    }
  }
  const Word words = is_typed ? now.nans | infinite : without_noise(piece, share, now.nans | infinite);
  if (words == 0) return;
  if (piece.look == Look::from_host && now.nans != 0) report_first(piece, share, now.nans, from_host, tally);
  for (const Sighting kind : {new_nan, new_infinity}) {
    const Word of_kind = kind == new_nan ? now.nans : infinite;
    if (piece.look != Look::whole_array || of_kind == 0) continue;
    notes.tiles[kind] = share.first / tile_bytes * tile_bytes;
    notes.words[kind] = of_kind;
  }
  notes.lowest = std::min(notes.lowest, share.address(lowest_bit(words)));
  notes.highest = std::max(notes.highest, share.address(highest_bit(words)) + 4);
  notes.seen |=
      seen_now | ((now.nans & words) != 0 ? seen::nan : 0) | ((infinite & words) != 0 ? seen::infinity : 0);
}

SCAN_RARE void hand_in(const Piece& piece, const ThreadNotes& notes, unsigned lane, Tally& tally) {
  for (const Sighting kind : {new_nan, new_infinity}) {
    if (notes.words[kind] != 0)
      report_first(piece, Share(piece, notes.tiles[kind], lane), notes.words[kind], kind, tally);
  }
  Contents& contents = tally.contents[piece.buffer];
  if (piece.look == Look::from_host) {
    set_bits(contents.seen, (notes.seen & seen::infinity) != 0 ? seen::infinity_from_host : 0);
  } else {
    set_bits(contents.seen, notes.seen);
    // The marked word of a double is its second.
    keep_larger(contents.lowest, ~(notes.lowest / 8 * 8));
    keep_larger(contents.highest, notes.highest);
  }
  set_bits(tally.noted, 1U << piece.buffer);
}

template <typename Marker>
SCAN_INLINE void scan_piece(const Piece& piece, const Marker& marker, Turn turn, Tally& tally) {
  const Address start = piece.begin / tile_bytes * tile_bytes;
  const Address tiles = tiles_of(piece);
  const bool marked = keeps_marks(piece.look);
  ThreadNotes notes;
  for (Address count = turn.first; count < tiles; count += turn.stride) {
    // What the kernel wrote last is still in the cache, and what the next one reads first will be.
    const Address tile = piece.look == Look::whole_array ? tiles - 1 - count : count;
    const Share share(piece, start + (tile * tile_bytes), turn.lane);
    TileMarks* kept = marked ? pointer_to<TileMarks>(piece.marks) + tile : nullptr;
    ShareMarks before;
    if (marked)
      before = {kept->nans[turn.lane], kept->infinities[turn.lane / 4] >> (turn.lane % 4 * 8) & 0xffU};
    const ShareMarks now = mark_share(share, marker);
    if (marked && (now.nans != (before.nans & share.inside) || now.infinities != before.infinities))
      note_changes(piece, share, now, before, *kept, tally);
    if ((now.nans | now.infinities) != 0 && piece.look != Look::remember)
      note_share(piece, share, now, notes, tally);
  }
  if (notes.seen != 0) hand_in(piece, notes, turn.lane, tally);
}

/// The bits of the larger finite magnitude in a word, as fp32. Of fp64, the word is the high one.
SCAN_INLINE Word magnitude_in(Word word, Type type) {
  const Word size = word & 0x7fffffffU;
  if (type == Type::f32) return size < 0x7f800000 ? size : 0;
  if (type == Type::f64) {
    if (size >= 0x7ff00000 || size < 0x38100000) return 0;
    return size >= 0x47f00000 ? 0x7f7fffff : (size - 0x38000000) << 3U;
  }
  const Word infinity = type == Type::f16 ? 0x7c00 : 0x7f80;
  const Word high = size >> 16U < infinity ? size >> 16U : 0;
  const Word low = (size & 0x7fffU) < infinity ? size & 0x7fffU : 0;
  const Word larger = high > low ? high : low;
  if (type == Type::bf16) return larger << 16U;
  return larger < 0x400 ? 0 : (larger << 13U) + 0x38000000;
}

/// Calls `visit(address, vector, n)` for each word of the piece that is this thread's: word `n` of that
/// vector.
template <typename Visit>
SCAN_INLINE void for_each_word(const Piece& piece, Turn turn, Visit visit) {
  const Address start = piece.begin / tile_bytes * tile_bytes;
  for (Address tile = turn.first; tile < tiles_of(piece); tile += turn.stride) {
    const Share share(piece, start + (tile * tile_bytes), turn.lane);
    for (unsigned i = 0; i < 8; ++i) {
      if (!share.touches(i)) continue;
      const Vector v = load_vector(share.address(4 * i));
      const std::array<Word, 4> words{v.x, v.y, v.z, v.w};
      SCAN_UNROLL
      for (unsigned n = 0; n < 4; ++n) {
        if ((share.inside >> (4 * i + n) & 1U) != 0) visit(share.address(4 * i + n), words, n);
      }
    }
  }
}

SCAN_RARE void measure_piece(const Piece& piece, Turn turn, Tally& tally) {
  const Type type = piece.layout.type;
  Word largest = 0;
  for_each_word(piece, turn, [&](Address, const std::array<Word, 4>& words, unsigned n) {
    if (type != Type::f64 || n % 2 != 0) largest = std::max(largest, magnitude_in(words[n], type));
  });
  if (largest == 0) return;
  keep_larger(tally.contents[piece.buffer].largest, largest);
  set_bits(tally.noted, 1U << piece.buffer);
}

/// A sum over the words, so that the order of the threads does not matter.
SCAN_RARE void digest_piece(const Piece& piece, Turn turn, Tally& tally) {
  const bool may_hold_pointers =
      piece.layout.type == Type::unknown || piece.layout.type == Type::integer || piece.layout.period != 1;
  std::uint64_t sum = 0;
  for_each_word(piece, turn, [&](Address address, const std::array<Word, 4>& words, unsigned n) {
    // Addresses differ from run to run.
    if (may_hold_pointers && words[n | 1U] - 0x5500 < 0x2b00 && words[n & 2U] % 4 == 0 &&
        words[n & 2U] > 0xfffff)
      return;
    const Address position = piece.position + ((address - piece.begin) / 4);
    const std::uint64_t mixed = (position << 32U | words[n]) * 0x9e3779b97f4a7c15;
    sum += (mixed ^ mixed >> 31U) * (mixed >> 17U | 1U);
  });
  if (sum != 0)
    add_to((piece.look == Look::digest_input ? tally.digests_before : tally.digests)[piece.buffer], sum);
}

SCAN_INLINE void scan_thread(const Job& job, unsigned thread, unsigned threads) {
  if (job.is_optional && *pointer_to<volatile Word>(job.count) == job.count_when_finite) return;
  const unsigned warps = threads / 32;
  unsigned warp = thread / 32;
  Tally& tally = *pointer_to<Tally>(job.tally);
  for (unsigned i = 0; i < job.piece_count; ++i) {
    const Piece& piece = job.pieces[i];
    const Turn turn{warp, warps, thread % 32};
    if (piece.look >= Look::digest_input) {
      digest_piece(piece, turn, tally);
    } else if (piece.look == Look::magnitude) {
      measure_piece(piece, turn, tally);
    } else if (piece.look == Look::poison) {
      if (thread != 0 || *pointer_to<const Word>(piece.begin) != poison_word) continue;
      set_bits(tally.contents[piece.buffer].seen, seen::poison);
      set_bits(tally.noted, 1U << piece.buffer);
    } else if (piece.layout.type == Type::unknown) {
      scan_piece(piece, UntypedMarker{}, turn, tally);
    } else {
      scan_piece(piece, TypedMarker(piece.layout.type), turn, tally);
    }
    // The next piece starts with the warps that this one left idle.
    warp = (warp + warps - static_cast<unsigned>(tiles_of(piece)) % warps) % warps;
  }
}

}  // namespace warpmend::wire
