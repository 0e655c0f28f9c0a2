#include "system/scheduling.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <thread>

#include "system/process.hpp"

namespace mwbench {

std::optional<Scheduling> scheduling_of(pid_t thread) {
  static constexpr std::array policies{"other", "fifo", "rr", "batch", "iso", "idle", "deadline", "ext"};
  const int policy = sched_getscheduler(thread);
  sched_param parameters{};
  cpu_set_t mask;
  if (policy < 0 || sched_getparam(thread, &parameters) != 0 ||
      sched_getaffinity(thread, sizeof mask, &mask) != 0) {
    return std::nullopt;
  }
  Scheduling scheduling{policies.at(policy & ~SCHED_RESET_ON_FORK), parameters.sched_priority, {}};
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) scheduling.cpus.push_back(cpu);
  }
  return scheduling;
}

bool set_cpus(pid_t thread, const Cpus& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  return sched_setaffinity(thread, sizeof mask, &mask) == 0;
}

bool set_priority(pid_t thread, std::optional<int> priority) {
  const sched_param parameters{priority.value_or(0)};
  return sched_setscheduler(thread, priority ? SCHED_FIFO : SCHED_OTHER, &parameters) == 0;
}

void schedule_process(pid_t process, std::optional<int> priority, const Cpus& cpus) {
  // A thread that starts meanwhile may inherit the old settings, so go on until none is new.
  std::vector<pid_t> done;
  for (int pass = 0; pass < 8; ++pass) {
    auto threads = threads_of(process);
    if (threads == done) return;
    for (const pid_t thread : threads) {
      if (!cpus.empty()) set_cpus(thread, cpus);
      set_priority(thread, priority);
    }
    done = std::move(threads);
  }
}

bool reserve_cpu_time(Duration runtime, Duration period) {
  // struct sched_attr, which glibc declares only from 2.41.
  const struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::uint32_t nice, priority;
    std::int64_t runtime, deadline, period;
  } attributes{sizeof attributes, SCHED_DEADLINE, 0, 0, 0, runtime.count(), period.count(), period.count()};
  return syscall(SYS_sched_setattr, 0, &attributes, 0) == 0;
}

bool priority_permitted(int priority) {
  bool permitted = false;
  std::thread([&] { permitted = set_priority(0, priority); }).join();
  return permitted;
}

Descriptor hold_idle_states() {
  Descriptor device(open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC));
  const std::int32_t microseconds = 0;
  if (!device || write(device.get(), &microseconds, sizeof microseconds) < 0) return {};
  return device;
}

// Not future mappings: the limit, or a library's madvise on them, would then fail inside the library.
bool lock_memory() { return mlockall(MCL_CURRENT | MCL_ONFAULT) == 0; }

}  // namespace mwbench
