#include "capture/captured_build.hpp"

#include "os/copying.hpp"
#include "os/own_process.hpp"
#include "os/scratch.hpp"
#include "util/embedded.hpp"

namespace warpmend {

std::span<const EmbeddedFile> capture_agent();

namespace {

constexpr std::string_view agent_name = "libwarpmend-capture.so";

}  // namespace

Result<CapturedBuild> run_captured(Command command, const CaptureOptions& options) {
  auto& environment = command.environment;
  const auto scratch =
      options.folder.empty() ? Scratch::create(environment) : Scratch::create_in(options.folder);
  if (!scratch) return fail(scratch.error());
  const auto agent = scratch->path() / agent_name;
  const auto records = scratch->path() / "calls";
  const auto temporaries = scratch->path() / "tmp";
  const auto ready = write_file(agent, capture_agent().front().content)
                         .and_then([&] { return make_folders(records); })
                         .and_then([&] { return make_folders(temporaries); })
                         .and_then([&] {
                           if (options.orders.empty()) return Result<>();
                           return write_file(scratch->path() / "orders", options.orders).and_then([&] {
                             return make_link(own_program(), scratch->path() / "wrapper");
                           });
                         });
  if (!ready) return fail(ready.error());

  // Last in the list, so that other preloaded libraries that wrap exec reach ours.
  environment.append("LD_PRELOAD", agent, ':');
  environment.set("WARPMEND_CAPTURE", records);
  if (options.folder.empty()) environment.set("TMPDIR", temporaries);
  // A sanitized tool that the build runs would refuse to start behind a preloaded library.
  environment.append("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
  if (options.keep_going) {
    environment.set("WARPMEND_KEEP_GOING", "1");
    environment.append("GNUMAKEFLAGS", "-k");
  }
  if (options.on_progress) {
    command.should_stop = [&, stop = command.should_stop, since = Stopwatch()]() mutable {
      if (since.elapsed() > Seconds(1)) {
        since = {};
        options.on_progress(list_folder(records).size());
      }
      return stop && stop();
    };
  }
  auto finished = run(command);
  if (!finished) return fail(finished.error());

  CapturedBuild build{std::move(*finished), {}};
  RecordReader reader(agent);
  for (const auto& file : list_folder(records)) {
    // A record that is lost could be that of a compile that failed.
    const auto record = read_file(file, 64 * mebibyte);
    if (!record) return fail(record.error());
    if (auto call = reader.read(*record)) build.calls.push_back(std::move(*call));
  }
  return build;
}

Result<HandedCall> read_handed_call(const Path& record) {
  const auto scratch = record.parent_path().parent_path();
  const auto orders = read_file(scratch / "orders", 256 * mebibyte);
  if (!orders) return fail(orders.error());
  const auto text = read_file(record, 64 * mebibyte);
  if (!text) return fail(text.error());
  auto call = RecordReader(scratch / agent_name).read(*text);
  if (!call) return fail("cannot read the compiler call in " + record.string());
  return HandedCall{std::move(*call), *orders, scratch / "tmp", scratch / agent_name};
}

}  // namespace warpmend
