#pragma once

#include <ctime>
#include <mutex>

#include "worker/board.hpp"

namespace mwbench {

/// The longest that a worker stays in one wait, and so how late it can notice a command.
inline constexpr Duration patience_slice = 50ms;

/// Has the kernel kill this process if it stops feeding it. A worker that spins inside its library
/// at the top priority may leave no other process the CPU to do that.
class DeadManTimer {
 public:
  explicit DeadManTimer(Duration timeout);
  ~DeadManTimer();
  DeadManTimer(const DeadManTimer&) = delete;
  DeadManTimer& operator=(const DeadManTimer&) = delete;

  /// Costs a system call only every few seconds.
  void feed(TimePoint now) {
    if (now >= next_feed_) [[unlikely]]
      rearm(now);
  }
  /// Until the next feed.
  void disarm();

 private:
  void rearm(TimePoint now);

  timer_t timer_{};
  Duration timeout_;
  TimePoint next_feed_;
};

/// What the threads that carry one stream in one worker share.
class Node {
 public:
  Node(Job own_job, int board_memory);

  /// Keeps the first cause, and ends the trial for every process.
  void fail(const std::string& cause);
  std::string failure() const;

  const Job job;
  const Board board;
  Control& control;
  /// For the stream's main thread only.
  DeadManTimer dead_man;
  /// Other threads may need this core, so whoever spins must yield.
  bool crowded = true;

 private:
  mutable std::mutex mutex_;
  std::string failure_;
};

}  // namespace mwbench
