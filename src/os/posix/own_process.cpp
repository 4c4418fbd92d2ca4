#include "os/own_process.hpp"

#include <unistd.h>

#include <thread>

#include "os/copying.hpp"
#include "os/interrupt.hpp"
#include "util/format.hpp"

namespace warpmend {

Path own_program() { return link_target("/proc/self/exe"); }

Paths own_output_files() { return {link_target("/proc/self/fd/1"), link_target("/proc/self/fd/2")}; }

Error replace_process(Strings arguments, const Environment& environment) {
  Strings entries;
  for (const auto& [name, value] : environment.variables()) entries.push_back(format("{}={}", name, value));
  const auto listed = [](Strings& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
    return pointers;
  };
  execvpe(arguments.front().c_str(), listed(arguments).data(), listed(entries).data());
  return {format("cannot run {}: {}", arguments.front(), last_system_error())};
}

void pause_for(Seconds time) {
  for (const Stopwatch waited; waited.elapsed() < time && !interrupted();)
    std::this_thread::sleep_for(Seconds(0.02));
}

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.set_entry(*entry);
  return environment;
}

}  // namespace warpmend
