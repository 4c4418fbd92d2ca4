#include "project/python/python_adapter.hpp"

#include "project/arch_text.hpp"

namespace warpmend {

bool PythonAdapter::builds_torch_extension() const { return mentions(Pattern(R"(\bcpp_extension\b)")); }

Routes PythonAdapter::routes_for(const TargetEdit& change) const {
  // PyTorch adds no architecture of its own where the project names one.
  const bool list_counts =
      builds_torch_extension() &&
      !mentions(Pattern(R"re(arch=(?:compute|sm)_|environ\[['"]TORCH_CUDA_ARCH_LIST['"]\] *= *['"])re"));
  return (list_counts ? Routes{setting_variable("TORCH_CUDA_ARCH_LIST", torch_architecture_list(change))}
                      : Routes()) +
         Adapter::routes_for(change);
}

Routes PythonAdapter::routes_for(const UseToolkit& change) const {
  auto general = Adapter::routes_for(change);
  if (!builds_torch_extension()) return general;
  const auto home = setting_variable("CUDA_HOME", change.toolkit.root);
  return Routes{[=](Recipe& recipe) { return home(recipe) && general.front()(recipe); }} + general;
}

Routes PythonAdapter::routes_for(const LimitJobs& change) const {
  return Routes{setting_variable("MAX_JOBS", std::to_string(change.jobs))} + Adapter::routes_for(change);
}

}  // namespace warpmend
