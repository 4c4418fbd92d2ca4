#include "diagnose/rules/claim.hpp"

#include "diagnose/log/log_line.hpp"
#include "diagnose/rules/catalog_values.hpp"
#include "diagnose/rules/vocabulary.hpp"
#include "diagnose/rules/wording.hpp"

namespace warpmend {
namespace {

/// Added rules could hand a match round in a circle.
constexpr int most_handovers = 8;

/// The line, and the notes and echoed source that belong to it.
std::string detail_of(const Event& event) {
  static const Pattern next_message(R"((?m)^.*(?:: (?:fatal )?error|: warning| errors? detected|\*\*\* ))");
  const auto next = next_message.find(event.after);
  const auto size = next ? next->front().data() - event.after.data() : event.after.size();
  return event.text + "\n" + event.after.substr(0, size);
}

void apply(const Values& wordings, const Lookup& lookup, Claim& claim) {
  for (const auto& [name, wording] : wordings) claim.values[name] = fill_in(wording, lookup).value_or("");
}

/// Follows the cases from the claim's rule to the one that fits. False when a rule declines the match.
bool settle(Claim& claim, const Scope& scope) {
  const auto lookup = scope.lookup_for(claim);
  for (int handovers = 0; handovers < most_handovers; ++handovers) {
    // A guess's conditions guard its own patterns. A case that hands over to it has others.
    const bool is_vouched_for = handovers > 0 && claim.rule->role == Role::guess;
    if (!is_vouched_for && !all_hold(claim.rule->when, lookup, claim.values)) return false;
    const Rule* next = nullptr;
    for (const auto& each : claim.rule->cases) {
      const auto before = claim.values;
      if (!all_hold(each.when, lookup, claim.values)) {
        claim.values = before;
        continue;
      }
      apply(each.set, lookup, claim);
      next = scope.book().find(each.rule);
      break;
    }
    if (!next) {
      apply(claim.rule->set, lookup, claim);
      return true;
    }
    claim.rule = next;
  }
  return false;
}

std::optional<Claim> best_claim(const Event& event, bool follows_an_error, const Scope& scope) {
  const auto& book = scope.book();
  std::optional<Claim> best;
  std::pair<Role, Role> best_roles;
  for (const auto number : event.triggers) {
    const auto& trigger = book.triggers()[number];
    if (trigger.is_fact) continue;
    Claim claim{.event = &event, .rule = &book.rule(trigger.rule)};
    if (event.is_warning && claim.rule->role != Role::hint) continue;
    if (const auto message = source_message(event.text)) {
      claim.values = {{"file", std::string(message->file)}, {"message", std::string(message->text)}};
      if (!follows_an_error) claim.values["first_error"] = "yes";
      // Source code that names an error's constant has not met that error.
      if (is_met_at_run_time(claim.rule->cause) && is_about_a_name(message->text)) continue;
    }
    if (claim.rule->role == Role::guess && !event.is_failure) continue;
    store_captures(trigger.pattern.get(), *trigger.pattern.get().find(event.text), claim.values);
    if (!settle(claim, scope)) continue;
    // What a project or site says of its own errors outranks the built-in rules.
    if (number >= book.built_in_triggers()) return claim;
    // Of two that end in the same role, the one whose own pattern says more wins.
    const std::pair roles(claim.rule->role, book.rule(trigger.rule).role);
    if (best && best_roles <= roles) continue;
    best = std::move(claim);
    best_roles = roles;
  }
  return best;
}

}  // namespace

bool is_met_at_run_time(Cause cause) {
  return cause >= Cause::no_kernel_image && cause < Cause::not_gpu_related;
}

std::string Claim::own(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

Lookup Scope::lookup_for(const Claim& claim) const {
  return [this, &claim](std::string_view name) { return value(claim, name); };
}

std::string Scope::value(const Claim& claim, std::string_view name) const {
  if (const auto own = claim.values.find(name); own != claim.values.end()) return own->second;
  if (name == "line") return claim.event->text;
  if (name == "before") return claim.event->before;
  if (name == "after") return claim.event->after;
  if (name == "detail") return detail_of(*claim.event);
  if (name == "gist") return gist(*claim.event);
  if (name == "around") return claim.event->before + claim.event->text + "\n" + claim.event->after;
  if (name.starts_with("api_")) return api_value(claim.own("name"), name.substr(4));
  if (const auto fact = situation_.values.find(name); fact != situation_.values.end()) return fact->second;
  return catalog_value(name, *knowledge_.catalog, lookup_for(claim));
}

std::string Scope::api_value(const std::string& api, std::string_view key) const {
  if (api.empty()) return "";
  auto [entry, is_new] = apis_.try_emplace(api);
  if (is_new) entry->second = knowledge_.apis().about(api);
  const auto found = entry->second.find(key);
  return found == entry->second.end() ? "" : found->second;
}

std::string Scope::gist(const Event& event) const {
  auto [entry, is_new] = gists_.try_emplace(&event);
  if (is_new) entry->second = gist_of(message_of(event.text, event.after));
  return entry->second;
}

std::vector<Claim> make_claims(const std::vector<Event>& events, const Scope& scope) {
  std::vector<Claim> claims;
  std::size_t job = 0;
  bool follows_an_error = false;
  for (const auto& event : events) {
    auto claim = best_claim(event, follows_an_error, scope);
    if (!claim) continue;
    claim->job = job;
    if (claim->rule->role == Role::tail) ++job;
    follows_an_error = claim->job == job && (follows_an_error || claim->is_in_source());
    claims.push_back(std::move(*claim));
  }
  return claims;
}

std::optional<Claim> offer(const Event& event, std::string_view rule, const Scope& scope) {
  Claim claim{.event = &event, .rule = scope.book().find(rule)};
  if (!settle(claim, scope)) return std::nullopt;
  return claim;
}

}  // namespace warpmend
