// All targets share one program, since each would spend its time on the same headers and the same link.
// FUZZ_TARGET in the environment names the one to run.
#include <cstdint>
#include <map>

#include "os/own_process.hpp"
#include "support/fuzz.hpp"

namespace warpmend {
namespace {

std::map<std::string_view, FuzzFunction>& fuzz_targets() {
  static std::map<std::string_view, FuzzFunction> all;
  return all;
}

}  // namespace

bool add_fuzz_target(std::string_view name, FuzzFunction function) {
  return fuzz_targets().emplace(name, function).second;
}

}  // namespace warpmend

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = warpmend::fuzz_targets().at(warpmend::own_environment().get("FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
