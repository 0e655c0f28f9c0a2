#pragma once

#include <exception>

namespace mwbench {

/// Makes SIGINT, SIGTERM, SIGQUIT and SIGHUP requests to stop, so that what was measured can be saved.
void catch_stop_signals();

/// The first such signal, or 0.
int stop_signal();

/// Unwinds a phase that has nothing to save.
struct Interrupted : std::exception {};

inline void throw_if_interrupted() {
  if (stop_signal() != 0) throw Interrupted();
}

}  // namespace mwbench
