#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace warpmend {

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// Appends `value` unless it is there already, so that order of first appearance is kept.
template <typename T, typename Value>
void add_unique(std::vector<T>& list, Value&& value) {
  if (!has(list, value)) list.emplace_back(std::forward<Value>(value));
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename Range, typename Function>
auto mapped(const Range& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*std::begin(range))>>> result;
  std::ranges::transform(range, std::back_inserter(result), std::move(function));
  return result;
}

}  // namespace warpmend
