#include "diagnose/rules/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "catalog/data_table.hpp"
#include "diagnose/rules/lazy_pattern.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::size_t longest_message = 1000;
constexpr std::size_t longest_phrase = 7;
/// How many unknown words may stand between a complaint and its subject. Adjectives come before a noun.
constexpr std::size_t reach_ahead = 2;
constexpr std::size_t reach_back = 1;

enum class Kind : std::uint8_t { subject, leading, trailing, either, link, stop, mark, filler, unknown };

/// The file's table for each kind. Of two terms that fit a phrase, the one in the earlier table wins.
constexpr auto tables = std::to_array<std::string_view>(
    {"subjects", "leading", "trailing", "either", "links", "stops", "marks", "fillers"});

struct Term {
  std::string_view id;
  Kind kind = Kind::unknown;
};

using Terms = std::span<const Term>;

/// The words of prose and of identifiers alike, in lower case.
Strings words_of(std::string_view text) {
  static const Pattern hump(R"(([a-z])([A-Z][a-z])|([A-Z])([A-Z][a-z]{2}))");
  static const Pattern word(R"(\d+(?:\.\d+)*|[a-z]+(?:\+\+)?|[<>!=]=|[<>+:,]|[.;!?](?:\s|$))");
  const auto part = [](const Match& match) {
    return std::string(match[0].substr(0, 1)).append(" ").append(match[0].substr(1));
  };
  // Twice, as a hump of two letters is also the start of the next.
  const auto plain = lower(hump.replace(hump.replace(text, part), part));
  return mapped(word.find_all(plain), [](const Match& match) { return std::string(trim(match[0])); });
}

class Vocabulary {
 public:
  Vocabulary() {
    const auto file = DataTable::parse(built_in_vocabulary().front().content, "vocabulary.toml").value();
    for (const auto& form : file.tables("form")) {
      forms_.emplace_back(Pattern(form.text("pattern")), form.text("means"));
    }
    Strings all;
    for (std::size_t kind = 0; kind < tables.size(); ++kind) {
      const auto table = file.tables(tables.at(kind)).at(0);
      for (const auto& id : table.keys()) {
        all.push_back(join(split(table.text(id), "\n"), "|"));
        entries_.push_back({id, static_cast<Kind>(kind), LazyPattern(all.back())});
      }
    }
    any_phrase_.emplace(join(all, "|"));
  }

  /// The longest phrase wins, so that "CUDA driver" is not CUDA and "shared memory" is not memory.
  std::vector<Term> terms_in(std::string_view message) const {
    const auto words = words_of(with_forms_replaced(message));
    std::vector<Term> terms;
    for (std::size_t start = 0; start < words.size();) {
      std::string phrase;
      std::string longest;
      std::size_t size = 1;
      for (std::size_t i = 0; i < longest_phrase && start + i < words.size(); ++i) {
        phrase.append(i == 0 ? "" : " ").append(words[start + i]);
        if (!any_phrase_->matches_whole(phrase)) continue;
        longest = phrase;
        size = i + 1;
      }
      if (const auto term = term_of(longest); term.kind != Kind::filler) terms.push_back(term);
      start += size;
    }
    return terms;
  }

 private:
  struct Entry {
    std::string id;
    Kind kind;
    LazyPattern phrases;
  };

  std::string with_forms_replaced(std::string_view message) const {
    std::string text(message.substr(0, longest_message));
    for (const auto& form : forms_) {
      text = form.first.replace(text, [&](const Match& match) {
        return replace_all(form.second, "$1", match.size() > 1 ? match[1] : "");
      });
    }
    return text;
  }

  Term term_of(const std::string& phrase) const {
    for (const auto& entry : entries_) {
      if (!phrase.empty() && entry.phrases.get().matches_whole(phrase)) return {entry.id, entry.kind};
    }
    return {"_"};
  }

  std::vector<std::pair<Pattern, std::string>> forms_;
  std::vector<Entry> entries_;
  std::optional<Pattern> any_phrase_;
};

/// Of several nouns in a row the last is meant, as in "no GPU kernel".
std::string_view subject_after(Terms rest) {
  std::size_t unknown = 0;
  for (std::size_t i = 0; i < rest.size() && unknown <= reach_ahead; ++i) {
    const auto kind = rest[i].kind;
    if (kind == Kind::link || (kind == Kind::stop && (i > 0 || rest[i].id != "colon"))) break;
    if (kind == Kind::unknown) ++unknown;
    if (kind == Kind::subject && (i + 1 == rest.size() || rest[i + 1].kind != Kind::subject))
      return rest[i].id;
  }
  return "";
}

/// Nouns after a preposition are passed over, as in "the weights for the GPU are missing".
std::string_view subject_before(Terms earlier) {
  std::size_t unknown = 0;
  for (auto i = earlier.size(); i-- > 0 && unknown <= reach_back;) {
    const auto kind = earlier[i].kind;
    if (kind == Kind::stop && (i + 1 < earlier.size() || earlier[i].id != "colon")) break;
    if (kind == Kind::unknown) ++unknown;
    if (kind != Kind::subject) continue;
    const auto head = earlier[i].id;
    while (i > 0 && earlier[i - 1].kind == Kind::subject) --i;
    if (i == 0 || earlier[i - 1].kind != Kind::link) return head;
  }
  return "";
}

std::string_view subject_of(Terms terms, std::size_t at) {
  const auto kind = terms[at].kind;
  const auto ahead =
      kind == Kind::leading || kind == Kind::either ? subject_after(terms.subspan(at + 1)) : "";
  const bool looks_back = ahead.empty() && (kind == Kind::trailing || kind == Kind::either);
  return looks_back ? subject_before(terms.first(at)) : ahead;
}

}  // namespace

std::string gist_of(std::string_view message) {
  static const Vocabulary vocabulary;
  const auto terms = vocabulary.terms_in(message);
  Strings gist;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    gist.emplace_back(terms[i].id);
    if (const auto subject = subject_of(terms, i); !subject.empty()) {
      gist.push_back(std::string(subject).append(":").append(terms[i].id));
    }
  }
  return join(gist, " ");
}

}  // namespace warpmend
