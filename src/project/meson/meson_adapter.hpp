#pragma once

#include "project/adapter.hpp"

namespace warpmend {

/// Says changes as -D options of `meson setup`.
class MesonAdapter final : public Adapter {
 public:
  using Adapter::Adapter;

  void add_configure_step(Recipe& recipe) const override;
  std::string switch_value(const Recipe& recipe, const Switch& which) const override;
  std::string stale_state_advice(std::string_view added, bool compiled_before) const override;

 private:
  using Adapter::routes_for;
  Routes routes_for(const TargetEdit& change) const override;
  Routes routes_for(const SetStandard& change) const override;
  Routes routes_for(const AddCudaFlags& change) const override;
  Routes routes_for(const SetSwitch& change) const override;
};

}  // namespace warpmend
