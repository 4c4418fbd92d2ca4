// The way to warpmend.
#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "protocol.hpp"

namespace warpmend::tracer {

using Text = std::vector<char>;

/// With a zero byte at its end.
Text text_of(const char* text);

class Note {
 public:
  explicit Note(wire::Message kind) : bytes_(1, static_cast<char>(kind)) {}

  Note& operator<<(std::string_view text);
  Note& operator<<(std::uint64_t number);
  const Text& bytes() const { return bytes_; }

 private:
  Text bytes_;
};

/// Safe to use from several threads.
class Link {
 public:
  /// False when warpmend is not there.
  bool open();

  wire::Board& board() const { return *board_; }
  /// The Board at an address of its own, so that each context can register it with the driver.
  wire::Board* map_board() const;

  void send(const Note& note);
  /// Sends it unless the same was sent before, or too many were.
  void send_once(const Note& note, std::uint64_t key);
  /// Empty when there is no answer.
  Text ask(const Note& note);
  void report_gap(const char* what, const char* kernel = "");
  /// Tells warpmend of the libraries loaded since the last time, so that it can place addresses.
  void update_libraries();

  /// Creates a file in warpmend's folder and sets its name; -1 on failure.
  static int create_file(const char* kind, std::uint64_t number, Text& name);

 private:
  std::mutex mutex_;
  int socket_ = -1;
  int memory_ = -1;
  wire::Board* board_ = nullptr;
  std::vector<std::uint64_t> sent_;
  std::vector<wire::Address> libraries_;
};

/// Whether the address is in a loaded program or library, as its file has it.
bool lies_in_library(const void* address);

/// Both may be small numbers, such as ids. Two zeros give zero.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  const std::uint64_t product = ((hash * 0xff51afd7ed558ccd) ^ more) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29U;
}

}  // namespace warpmend::tracer
