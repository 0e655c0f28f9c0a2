#pragma once

#include <algorithm>
#include <cstdint>

#include "mwbench/time.hpp"

namespace mwbench {

/// Waits for due times: asleep until shortly before, then spinning. `Time` has now(),
/// sleep_until(TimePoint), yield(), and cpu_time() of this thread.
template <typename Time>
class Pacer {
 public:
  explicit Pacer(Time time) : time_(time) {}

  /// Returns the time, which is `due` or later. With a `crowded` core, other threads get it while
  /// this one spins.
  TimePoint wait_until(TimePoint due, bool crowded) {
    auto now = time_.now();
    if (due - now > margin_ + shortest_sleep) {
      const auto alarm = due - margin_;
      time_.sleep_until(alarm);
      now = time_.now();
      adapt_to(now - alarm);
    }
    if (crowded && due - now > last_stretch) now = yield_until(due - last_stretch);
    const auto began = now;
    for (auto before = now; now < due; before = now) {
      now = time_.now();
      if (now - before > longest_turn) spun_ -= now - before;
    }
    spun_ += now - began;
    return now;
  }

  /// CPU time spent spinning, which is the harness's and not the middleware's.
  Duration spun() const { return spun_; }

 private:
  static constexpr Duration least_margin = 150us;
  static constexpr Duration most_margin = 500us;
  static constexpr Duration shortest_sleep = 20us;
  /// A yield this close to the due time could overrun it.
  static constexpr Duration last_stretch = 5us;
  /// A turn of the loop that took longer went to another thread.
  static constexpr Duration longest_turn = 3us;

  /// Threads that yield to each other take turns too short to tell apart, so this asks the kernel.
  TimePoint yield_until(TimePoint end) {
    const auto before = time_.cpu_time();
    while (time_.now() < end) time_.yield();
    spun_ += time_.cpu_time() - before;
    return time_.now();
  }

  /// A machine that wakes late is woken earlier, and that fades again.
  void adapt_to(Duration lateness) {
    margin_ = std::clamp(std::max(2 * lateness, margin_ * 63 / 64), least_margin, most_margin);
  }

  Time time_;
  Duration margin_ = least_margin;
  Duration spun_{};
};

}  // namespace mwbench
