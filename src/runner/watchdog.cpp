#include "runner/watchdog.hpp"

#include <latch>

#include "system/scheduling.hpp"

namespace mwbench {
namespace {

constexpr Duration canary_period = 25ms;
/// Each look takes a core from a worker for some microseconds, so there are few.
constexpr Duration watch_period = 1s;

}  // namespace

Watchdog::Watchdog()
    : canary_([this](const std::stop_token& stop) {
        while (sleep(stop, canary_period)) ++canary_wakeups_;
      }) {
  std::latch promoted(1);
  watcher_ = std::jthread([&](const std::stop_token& stop) {
    // Where SCHED_DEADLINE is refused, as under taskset, an equal priority gets the core whenever a
    // worker yields, which all of them do.
    if (!reserve_cpu_time(20ms, 100ms)) {
      for (int priority = 99; priority > 0 && !set_priority(0, priority);) --priority;
    }
    promoted.count_down();
    watch(stop);
  });
  promoted.wait();
}

void Watchdog::guard(pid_t process) {
  const std::lock_guard lock(mutex_);
  guarded_.push_back(process);
}

std::optional<TimePoint> Watchdog::fired_at() const {
  const std::lock_guard lock(mutex_);
  return fired_at_;
}

bool Watchdog::sleep(const std::stop_token& stop, Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

void Watchdog::watch(const std::stop_token& stop) {
  Duration starved{};
  while (sleep(stop, watch_period)) {
    const bool starving = canary_wakeups_.exchange(0) < watch_period / canary_period / 10;
    starved = starving ? starved + watch_period : 0ns;
    if (starved < longest_starvation) continue;
    const std::lock_guard lock(mutex_);
    if (!fired_at_) fired_at_ = Clock::now();
    for (const pid_t process : guarded_) schedule_process(process, std::nullopt);
  }
}

}  // namespace mwbench
