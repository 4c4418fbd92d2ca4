#pragma once

namespace warpmend {

/// From now on Ctrl-C, SIGTERM and SIGHUP only set a flag, which stops every child process, so that the
/// command can clean up and report.
void catch_interrupts();
bool interrupted();
/// If a signal was caught, dies of it, as shells expect. Call once everything is cleaned up.
void die_if_interrupted();

}  // namespace warpmend
