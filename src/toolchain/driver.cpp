#include "toolchain/driver.hpp"

#include "os/process.hpp"
#include "os/scratch.hpp"
#include "util/embedded.hpp"

namespace warpmend {

std::span<const EmbeddedFile> driver_probe_agent();

namespace {

std::pair<std::string_view, std::string_view> first_word_and_rest(std::string_view text) {
  const auto space = std::min(text.find(' '), text.size());
  return {text.substr(0, space), trim(text.substr(space))};
}

Result<Finished> run_probe(Environment environment, bool start) {
  const auto scratch = Scratch::create(environment);
  if (!scratch) return fail(scratch.error());
  const auto program = scratch->path() / "driver_probe";
  // The driver would make its cache in the user's home.
  environment.set("CUDA_CACHE_PATH", scratch->path());
  return write_file(program, driver_probe_agent().front().content)
      .and_then([&] { return make_executable(program); })
      .and_then([&] {
        return run({.arguments = start ? Strings{program} : Strings{program, "locate"},
                    .environment = environment,
                    .keep_stderr = false});
      });
}

}  // namespace

Driver parse_driver_probe(std::string_view output) {
  Driver driver;
  for (const auto line : lines_of(output)) {
    const auto [key, value] = first_word_and_rest(line);
    if (key == "load-error") driver.problem = value;
    if (key == "library") driver.library = value;
    if (key == "cuda") driver.cuda = Version::parse(value);
    if (key == "init") driver.init_status = parse_int(value);
    if (key == "gpu") {
      const auto [capability, name] = first_word_and_rest(value);
      if (const auto arch = Arch::parse(capability)) driver.gpus.push_back({std::string(name), *arch});
    }
    if (driver.gpus.empty()) continue;
    if (key == "memory") driver.gpus.back().memory_mib = parse_int(value).value_or(0);
    if (key == "watchdog") driver.gpus.back().has_watchdog = value == "1";
  }
  // The real file is named after the driver, except under WSL, where it is libcuda.so.1.1.
  const auto named = Version::parse(replace_all(driver.library.filename().native(), "libcuda.so.", ""));
  if (named && named->major_part() > 100) driver.version = named;
  return driver;
}

Driver probe_driver(const Environment& environment, bool start) {
  const auto finished = run_probe(environment, start);
  if (!finished) return {.problem = finished.error().message};
  auto driver = parse_driver_probe(finished->output);
  if (!finished->succeeded()) driver.problem = "the program that asked the driver " + finished->describe();
  return driver;
}

}  // namespace warpmend
