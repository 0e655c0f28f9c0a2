#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "mwbench/time.hpp"

namespace mwbench {

/// How long ordinary tasks may be starved on every core.
inline constexpr Duration longest_starvation = 5s;

/// Keeps the host alive. An ordinary thread, the canary, wakes often. If it keeps stalling for
/// `longest_starvation`, a thread that outranks the workers ends their real-time priority.
class Watchdog {
 public:
  Watchdog();

  void guard(pid_t process);
  /// When it had to step in.
  std::optional<TimePoint> fired_at() const;

 private:
  /// False once asked to stop.
  static bool sleep(const std::stop_token& stop, Duration time);
  void watch(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::vector<pid_t> guarded_;
  std::optional<TimePoint> fired_at_;
  std::atomic<TimePoint> last_wakeup_{Clock::now()};
  std::atomic<TimePoint> last_stall_end_;
  std::jthread canary_;
  std::jthread watcher_;
};

}  // namespace mwbench
