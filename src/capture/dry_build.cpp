#include "capture/dry_build.hpp"

#include "os/own_process.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::string_view heading = "skip";
constexpr std::string_view separator{"\0", 1};

}  // namespace

std::string orders_to_skip(const Paths& outputs) {
  Strings fields{std::string(heading)};
  fields.insert(fields.end(), outputs.begin(), outputs.end());
  return join(fields, separator);
}

std::string orders_to_skip_all() { return std::string(heading) + " all"; }

std::optional<Result<int>> skip_if_ordered(const HandedCall& handed) {
  if (!handed.orders.starts_with(heading)) return std::nullopt;
  const auto& call = handed.call;
  const bool is_skipped = handed.orders == orders_to_skip_all()
                              ? !call.is_query() && !call.line.has_any({"-E", "-M", "-MM"})
                              : has(split(handed.orders, separator), call.output().native());
  if (const auto output = call.output(); is_skipped && output != "/dev/null")
    return write_file(output, "").and_then([&] { return make_executable(output); }).map([] { return 0; });
  Strings arguments{call.program};
  append(arguments, call.line.words());
  return fail(replace_process(arguments, *call.environment));
}

}  // namespace warpmend
