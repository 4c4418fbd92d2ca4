#pragma once

#include "project/adapter.hpp"

namespace warpmend {

/// Says changes as the environment variables that setuptools and PyTorch's extension builder read.
class PythonAdapter final : public Adapter {
 public:
  using Adapter::Adapter;

 private:
  using Adapter::routes_for;
  Routes routes_for(const TargetEdit& change) const override;
  Routes routes_for(const UseToolkit& change) const override;
  Routes routes_for(const LimitJobs& change) const override;

  bool builds_torch_extension() const;
};

}  // namespace warpmend
