#pragma once

#include <sys/types.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "mwbench/descriptor.hpp"

// A thread of 0 is the calling one. The setters return false if the kernel refuses.

namespace mwbench {

using Cpus = std::vector<int>;

inline bool contains(const Cpus& cpus, int cpu) { return std::ranges::find(cpus, cpu) != cpus.end(); }
inline bool overlap(const Cpus& some, const Cpus& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

/// What the kernel has in force for a thread.
struct Scheduling {
  /// "fifo", "rr", "other" and so on.
  std::string policy;
  int priority = 0;
  Cpus cpus;

  bool operator==(const Scheduling&) const = default;
};

/// Nothing if the thread is gone.
std::optional<Scheduling> scheduling_of(pid_t thread);

bool set_cpus(pid_t thread, const Cpus& cpus);

/// SCHED_FIFO at `priority`, or the ordinary policy without one.
bool set_priority(pid_t thread, std::optional<int> priority);

/// Applies `set_priority`, and `set_cpus` unless they are empty, to every thread of a process.
void schedule_process(pid_t process, std::optional<int> priority, const Cpus& cpus = {});

/// Puts the calling thread above every SCHED_FIFO thread for `runtime` in each `period`.
bool reserve_cpu_time(Duration runtime, Duration period);

/// Whether a thread of this process could have `priority`.
bool priority_permitted(int priority);

/// Keeps every CPU out of idle states that take time to leave, while the descriptor is open. It is
/// empty if that is not permitted.
Descriptor hold_idle_states();

/// Keeps each page in memory once it is touched. False if the limit on locked memory forbids that.
bool lock_memory();

}  // namespace mwbench
