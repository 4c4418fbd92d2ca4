#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "commands/trace/process_record.hpp"

namespace warpmend {

/// Enters a tracer's message in its record. Returns the answer, where one is awaited.
std::optional<std::string> take_message(std::string_view message, ProcessRecord& record, CodeShelf& shelf,
                                        const WatchChoices& choices);

}  // namespace warpmend
