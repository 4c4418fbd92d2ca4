#include "cli/command.hpp"

#include "os/console.hpp"
#include "os/files.hpp"

namespace warpmend {

Result<ExitStatus> finish_with(std::string_view report, ExitStatus status) {
  if (!write_to(Stream::out, report)) return fail("cannot write the report: " + last_system_error());
  return status;
}

}  // namespace warpmend
