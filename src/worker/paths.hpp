#pragma once

#include <thread>

#include "worker/inbox.hpp"

namespace mwbench {

/// A publisher's view of its subscribers: how far each has come and, in an echo, their replies.
class Paths {
 public:
  explicit Paths(Node& node);
  ~Paths() { close(); }
  Paths(const Paths&) = delete;
  Paths& operator=(const Paths&) = delete;

  /// Adds the subscriber for the next path's replies.
  void add_reply(std::unique_ptr<Subscriber> subscriber);
  void start_reading();
  void close();

  /// One more than the highest number that has come through on every path.
  std::uint64_t reached() const {
    auto lowest = UINT64_MAX;
    for (const auto* path : ends_) lowest = std::min(lowest, path->reached.load(std::memory_order_acquire));
    return lowest;
  }
  std::uint64_t missing() const;
  /// Changes whenever anything arrives on any path.
  std::uint64_t activity() const;
  /// Such as "no reply came from subscriber 2", for the path that lags most.
  std::string describe_silence() const;

  /// Waits a moment, or until `reached() >= target`. Where replies tell of progress, the moment can
  /// be a whole slice.
  void wait_for(std::uint64_t target) {
    if (inline_reader_ != nullptr) {
      inline_reader_->inbox.receive_from(*inline_reader_->subscriber);
    } else {
      sleep_for(target);
    }
  }

  /// Where the sending thread reads the replies, takes one that has begun to arrive.
  void read_inline() {
    if (inline_reader_ != nullptr) inline_reader_->subscriber->receive(inline_reader_->inbox, 1ms);
  }

 private:
  struct Reader {
    Inbox inbox;
    std::unique_ptr<Subscriber> subscriber;
    std::jthread thread;
  };

  void sleep_for(std::uint64_t target);

  Doorbell progress_bell_;
  Node& node_;
  Payload pattern_;
  std::vector<const LogState*> ends_;
  std::vector<std::unique_ptr<Reader>> readers_;
  Reader* inline_reader_ = nullptr;
};

}  // namespace mwbench
