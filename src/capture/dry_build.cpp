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

std::optional<Result<int>> skip_if_ordered(const HandedCall& handed) {
  if (!handed.orders.starts_with(heading)) return std::nullopt;
  const auto& call = handed.call;
  if (const auto output = call.output(); has(split(handed.orders, separator), output.native()))
    return write_file(output, "").and_then([&] { return make_executable(output); }).map([] { return 0; });
  Strings arguments{call.program};
  append(arguments, call.line.words());
  return fail(replace_process(arguments, *call.environment));
}

}  // namespace warpmend
