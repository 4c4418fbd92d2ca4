#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/knowledge.hpp"
#include "diagnose/log/event_scanner.hpp"
#include "diagnose/rules/situation.hpp"

namespace warpmend {

bool is_met_at_run_time(Cause cause);

/// What one rule makes of one event.
struct Claim {
  const Event* event = nullptr;
  const Rule* rule = nullptr;
  /// What its patterns captured and its rules set.
  Values values;
  /// The compile that it came from, counted by the lines that end one.
  std::size_t job = 0;

  std::string own(std::string_view name) const;
  bool is_in_source() const { return values.contains("message"); }
};

/// Reads variables: a claim's own, then its line's, the tables' and the whole log's.
class Scope {
 public:
  Scope(const Diagnoser::Knowledge& knowledge, const Situation& situation)
      : knowledge_(knowledge), situation_(situation) {}

  /// `claim` must outlive the result.
  Lookup lookup_for(const Claim& claim) const;
  const RuleBook& book() const { return knowledge_.book; }
  const Catalog& catalog() const { return *knowledge_.catalog; }

 private:
  std::string value(const Claim& claim, std::string_view name) const;
  std::string api_value(const std::string& api, std::string_view key) const;
  std::string gist(const Event& event) const;

  const Diagnoser::Knowledge& knowledge_;
  const Situation& situation_;
  mutable std::map<std::string, Values> apis_;
  mutable std::map<const Event*, std::string> gists_;
};

/// The best claim on each event that has one, in order of line.
std::vector<Claim> make_claims(const std::vector<Event>& events, const Scope& scope);

/// What becomes of a line that is handed to a rule, whatever the rule's patterns. Nothing if it declines.
std::optional<Claim> offer(const Event& event, std::string_view rule, const Scope& scope);

}  // namespace warpmend
