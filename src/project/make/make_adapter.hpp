#pragma once

#include "project/adapter.hpp"

namespace warpmend {

/// Says changes as variables on Make's command line. Those replace the Makefile's value whole, so a variable
/// is set only where its whole value is known, and the rest of that value is repeated.
class MakeAdapter final : public Adapter {
 public:
  using Adapter::Adapter;

  std::string switch_value(const Recipe& recipe, const Switch& which) const override;

 private:
  using Adapter::routes_for;
  Routes routes_for(const TargetEdit& change) const override;
  Routes routes_for(const UseToolkit& change) const override;
  Routes routes_for(const UseHostCompiler& change) const override;
  Routes routes_for(const SetStandard& change) const override;
  Routes routes_for(const UseLibrary& change) const override;
  Routes routes_for(const AddHostFlags& change) const override;
  Routes routes_for(const SetSwitch& change) const override;

  /// Overrides the variables whose assignment `change` would rewrite. False unless that is all it would
  /// rewrite.
  bool override_variables(Recipe& recipe, const TextChange& change, bool architectures_only) const;
  std::string makefile_text(const Recipe& recipe) const;
};

}  // namespace warpmend
