#include "commands/trace/process_record.hpp"

#include <ranges>

namespace warpmend {

const KernelPlan& ProcessRecord::kernel(std::uint32_t number) const {
  static const KernelPlan unknown;
  const auto found = kernels.find(number);
  return found == kernels.end() ? unknown : found->second;
}

const LoadedLibrary* ProcessRecord::library_at(wire::Address address) const {
  // The latest, since one that was unloaded may have lain there too.
  for (const auto& library : libraries | std::views::reverse) {
    if (library.first <= address && address < library.last) return &library;
  }
  return nullptr;
}

const BufferCopies* ProcessRecord::copies_of(const wire::Step& step, bool before_launch) const {
  for (const auto& each : copies) {
    if (each.step.launch == step.launch && each.step.part == step.part && each.before_launch == before_launch)
      return &each;
  }
  return nullptr;
}

}  // namespace warpmend
