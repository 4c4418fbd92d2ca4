#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpmend {

enum class Stream : std::uint8_t { out, err };

/// False when the stream is closed or its disk is full.
bool write_to(Stream stream, std::string_view text);
/// The width in columns, when the stream is a terminal.
std::optional<int> terminal_width(Stream stream);
/// Asks a question that the user answers with y or n. No, without asking, where there is no terminal.
bool confirm(std::string_view question);

}  // namespace warpmend
