#pragma once

#include "project/adapter.hpp"

namespace warpmend {

/// Says changes as -D options of the configure step, for CMake's CUDA language and for FindCUDA.
class CMakeAdapter final : public Adapter {
 public:
  explicit CMakeAdapter(const Project& project);

  void add_configure_step(Recipe& recipe) const override;
  std::string switch_value(const Recipe& recipe, const Switch& which) const override;
  std::string stale_state_advice(std::string_view added, bool compiled_before) const override;

 private:
  using Adapter::routes_for;
  Routes routes_for(const TargetEdit& change) const override;
  Routes routes_for(const UseToolkit& change) const override;
  Routes routes_for(const UseHostCompiler& change) const override;
  Routes routes_for(const SetStandard& change) const override;
  Routes routes_for(const AddCudaFlags& change) const override;
  Routes routes_for(const LinkDeviceCode& change) const override;
  Routes routes_for(const UseLibrary& change) const override;
  Routes routes_for(const SetRunPath& change) const override;
  Routes routes_for(const AddHostFlags& change) const override;
  Routes routes_for(const SetSwitch& change) const override;

  /// A new compiler is ignored by an old cache, or wipes it together with the -D options of that very run.
  void start_afresh(Recipe& recipe) const;

  bool has_cuda_language_;
  bool uses_find_cuda_;
};

}  // namespace warpmend
