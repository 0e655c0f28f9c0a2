#pragma once

#include <poll.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "mwbench/time.hpp"

namespace mwbench {

/// Lets the threads of several streams share a connection whose library is for one thread. Whoever has
/// the turn reads and writes for all, and nobody keeps it while waiting. Turns go in order of asking, so
/// that a stream of large messages cannot keep the others out.
class Turns {
 public:
  /// Unless `shared`, there is one thread, and taking a turn does nothing.
  explicit Turns(bool shared) : shared_(shared) {}

  bool shared() const { return shared_; }

  void lock() {
    if (shared_) take();
  }
  void unlock() {
    if (shared_) give_up();
  }

  /// Lets every other thread that is ready go first. At SCHED_FIFO on one core, none could otherwise.
  void make_way();

  /// Gives the turn up until one of `sockets` has its events or `patience` passes. Returns true, and at
  /// once, if another thread found `done` to hold meanwhile. Only the newest waiter watches for input,
  /// which is most likely its own: a packet that woke them all would be late by a wake-up for each.
  bool wait(std::vector<pollfd>& sockets, Duration patience, const std::function<bool()>& done);

  /// Wakes those whose wait is done. False if there were none.
  bool wake_others();

  /// Runs `action` without the turn.
  template <typename Action>
  void without(Action action) {
    const Away away(*this);
    action();
  }

 private:
  struct Away {
    explicit Away(Turns& left) : turns(left) { turns.unlock(); }
    ~Away() { turns.lock(); }
    Turns& turns;
  };
  struct Waiter {
    const std::function<bool()>& done;
    int doorbell;
    /// Its wait is done.
    bool woken = false;
    bool rung = false;

    void ring();
  };

  void take();
  void give_up();
  void sleep(Waiter& waiter, std::span<pollfd> sockets, TimePoint deadline);

  bool shared_;
  std::mutex mutex_;
  std::condition_variable passed_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;
  /// These two are guarded by the turn.
  std::vector<Waiter*> waiters_;
  Waiter* watcher_ = nullptr;
};

}  // namespace mwbench
