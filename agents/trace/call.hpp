// What every hook for a driver function has in common.
#pragma once

#include <string_view>

#include "driver.hpp"

namespace warpmend::tracer {

class Tracer;

/// One call by the program, with the real function and its arguments bound.
class Call {
 public:
  template <typename Real>
  Call(std::string_view name, const Real& real)
      : name_(name),
        real_(&real),
        invoke_([](const void* bound) { return (*static_cast<const Real*>(bound))(); }) {}

  /// Makes the call, and reports its failure.
  Status operator()(Tracer& tracer) const { return reported(tracer, unreported()); }
  Status unreported() const { return invoke_(real_); }
  Status reported(Tracer& tracer, Status status) const;

  const char* name() const { return name_.data(); }  // NOLINT(bugprone-suspicious-stringview-data-usage)
  /// What a null stream means depends on the function's variant.
  Handle stream(Handle given = nullptr) const;
  /// Notes it as the last call. Null when warpmend is not there.
  Tracer* begin() const;

 private:
  std::string_view name_;
  const void* real_;
  Status (*invoke_)(const void*);
};

}  // namespace warpmend::tracer

// Defines the exported function NAME. What follows its arguments is an expression of `tracer` and `call`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HOOK(name, parameters, arguments, ...)                               \
  extern "C" __attribute__((visibility("default"))) Status name parameters { \
    static constinit const Entry<Status parameters> entry{#name};            \
    const auto real = [&] { return entry arguments; };                       \
    const Call call(#name, real);                                            \
    Tracer* found = call.begin();                                            \
    if (!found) return real();                                               \
    [[maybe_unused]] Tracer& tracer = *found;                                \
    return __VA_ARGS__;                                                      \
  }
// Also its variant for a default stream per thread.
#define HOOKS(name, suffix, ...) HOOK(name, __VA_ARGS__) HOOK(name##suffix, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
