#pragma once

#include <span>
#include <string>
#include <string_view>

#include "util/embedded.hpp"

namespace warpmend {

/// The one file data/rules/words/vocabulary.toml.
std::span<const EmbeddedFile> built_in_vocabulary();

/// What a message says, whatever its wording and order: the terms that its phrases stand for, and after each
/// complaint the pair of it with its subject. "Couldn't locate a usable nvcc" and "NVCC_NOT_FOUND" both
/// hold `toolkit:absent`.
std::string gist_of(std::string_view message);

}  // namespace warpmend
