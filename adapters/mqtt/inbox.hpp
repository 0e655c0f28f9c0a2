#pragma once

#include <mqtt/message.h>
#include <sched.h>

#include <condition_variable>
#include <mutex>
#include <vector>

#include "mwbench/transport.hpp"

namespace mwbench::paho {

inline Bytes payload_of(const mqtt::message& message) {
  return std::as_bytes(std::span(message.get_payload()));
}

/// Passes one topic's messages from Paho's receiving thread to the thread that asks for them.
class Inbox {
 public:
  void put(mqtt::const_message_ptr message) {
    std::unique_lock lock(mutex_);
    arrived_.push_back(std::move(message));
    const bool piling_up = arrived_.size() % fair_share == 0;
    lock.unlock();
    changed_.notify_one();
    // Paho never pauses while its socket has data, so at SCHED_FIFO it would starve the reader.
    if (piling_up) sched_yield();
  }

  void fail(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    failure_ = cause;
    changed_.notify_one();
  }

  /// Null if nothing came within `patience`.
  mqtt::const_message_ptr take(Duration patience) {
    if (next_ == taken_.size()) {
      taken_.clear();
      next_ = 0;
      std::unique_lock lock(mutex_);
      if (patience > 0ns)
        changed_.wait_for(lock, patience, [&] { return !arrived_.empty() || !failure_.empty(); });
      if (arrived_.empty() && !failure_.empty()) throw Failure(failure_);
      taken_.swap(arrived_);
    }
    return taken_.empty() ? nullptr : std::move(taken_[next_++]);
  }

 private:
  static constexpr std::size_t fair_share = 32;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<mqtt::const_message_ptr> arrived_;
  std::string failure_;

  /// The reader's own. Swapped with `arrived_`, so that both keep their memory.
  std::vector<mqtt::const_message_ptr> taken_;
  std::size_t next_ = 0;
};

}  // namespace mwbench::paho
