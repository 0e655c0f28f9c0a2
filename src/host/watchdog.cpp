#include "host/watchdog.hpp"

#include <latch>

#include "system/scheduling.hpp"

namespace mwbench {
namespace {

constexpr Duration canary_period = 50ms;
constexpr Duration stall = 300ms;
/// The kernel can serve starved tasks for a second between stalls of a second, which is no relief.
constexpr Duration shortest_relief = 1500ms;
/// Each look takes a core from a worker for some microseconds, so there are few.
constexpr Duration watch_period = 1s;

}  // namespace

Watchdog::Watchdog()
    : canary_([this](const std::stop_token& stop) {
        while (sleep(stop, canary_period)) {
          const TimePoint now = Clock::now();
          if (now - last_wakeup_.exchange(now) > stall) last_stall_end_ = now;
        }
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
    const auto now = Clock::now();
    const bool stalled = now - last_wakeup_.load() > stall;
    const auto relief = stalled ? 0ns : now - last_stall_end_.load();
    starved = relief < shortest_relief ? starved + watch_period : 0ns;
    if (starved < longest_starvation || relief > watch_period) continue;
    const std::lock_guard lock(mutex_);
    if (!fired_at_) fired_at_ = Clock::now();
    for (const pid_t process : guarded_) schedule_process(process, std::nullopt);
  }
}

}  // namespace mwbench
