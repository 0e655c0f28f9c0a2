#include "runner/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace mwbench {
namespace {

std::atomic<int> first_signal = 0;

void note_signal(int signal) {
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT}) std::signal(signal, note_signal);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, note_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

int stop_signal() { return first_signal; }

}  // namespace mwbench
