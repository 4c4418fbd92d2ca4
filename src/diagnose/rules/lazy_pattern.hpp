#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "util/pattern.hpp"

namespace warpmend {

/// An expression that is compiled on first use, since a short log needs few of the hundreds that rules hold.
class LazyPattern {
 public:
  explicit LazyPattern(std::string expression) : state_(std::make_shared<State>()) {
    state_->expression = std::move(expression);
  }

  const std::string& expression() const { return state_->expression; }

  /// The expression must be known to be valid.
  const Pattern& get() const {
    std::call_once(state_->once, [&] { state_->compiled.emplace(state_->expression); });
    return *state_->compiled;
  }

 private:
  struct State {
    std::string expression;
    std::once_flag once;
    std::optional<Pattern> compiled;
  };
  std::shared_ptr<State> state_;
};

}  // namespace warpmend
