#include "render/shared_document.hpp"

#include "os/own_process.hpp"
#include "render/redaction.hpp"
#include "util/lists.hpp"

namespace warpmend {

void SharedDocument::add_markup(std::string_view source) {
  if (pieces_.empty() || pieces_.back().escape != nullptr) pieces_.emplace_back();
  pieces_.back().text += source;
}

void SharedDocument::add_text(std::string_view text, Escape escape) {
  pieces_.push_back({std::string(text), escape});
}

void SharedDocument::add(const SharedDocument& more) { append(pieces_, more.pieces_); }

std::string SharedDocument::published(const Strings& private_names) const {
  Strings texts;
  for (const auto& piece : pieces_) {
    if (piece.escape != nullptr) texts.push_back(piece.text);
  }
  auto known = PrivateValues::of(own_environment());
  append(known.names, private_names);
  texts = redacted(std::move(texts), std::move(known));
  std::string result;
  auto text = texts.begin();
  for (const auto& piece : pieces_) result += piece.escape != nullptr ? piece.escape(*text++) : piece.text;
  return result;
}

}  // namespace warpmend
