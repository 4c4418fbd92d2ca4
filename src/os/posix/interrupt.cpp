#include "os/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

#include "os/interrupt_shield.hpp"

namespace warpmend {
namespace {

std::atomic<int> caught_signal{0};
thread_local int shields = 0;

void remember(int number) { caught_signal = number; }

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    // What the caller ignores, as nohup does, stays ignored.
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = remember;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

bool interrupted() { return caught_signal != 0 && shields == 0; }

InterruptShield::InterruptShield() { ++shields; }
InterruptShield::~InterruptShield() { --shields; }

void die_if_interrupted() {
  if (!interrupted()) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace warpmend
