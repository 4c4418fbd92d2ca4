#include "main/helper_roles.hpp"

#include "os/console.hpp"
#include "os/interrupt.hpp"
#include "commands/matrix/slurm_run.hpp"
#include "trial/stand_in.hpp"
#include "sandbox/ptrace/supervisor.hpp"

namespace warpmend {

std::optional<int> run_helper_role(const Strings& arguments) {
  Result<int> status;
  if (arguments.size() == 3 && arguments[1] == "--stand-in") {
    status = stand_in_for_compiler(arguments[2]);
  } else if (arguments.size() > 1 && arguments[1] == supervisor_option) {
    status = supervise_command({arguments.begin() + 2, arguments.end()});
  } else if (arguments.size() == 4 && arguments[1] == "--slurm-task") {
    catch_interrupts();
    status = run_slurm_task(arguments[2], arguments[3], Environment::of_this_process());
  } else {
    return std::nullopt;
  }
  if (!status) write_to(Stream::err, "warpmend: " + printable(status.error().message) + "\n");
  return status.value_or(127);
}

}  // namespace warpmend
