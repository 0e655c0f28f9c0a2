#pragma once

#include <poll.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "worker/channel.hpp"

namespace mwbench {

/// A channel between two hosts. A cut cable closes nothing, so each end keeps showing that it is alive.
class Link {
 public:
  Link(Channel channel, Duration longest_silence) : channel_(std::move(channel)) {
    channel_.limit_silence(longest_silence);
    pulse_ = std::jthread([this](const std::stop_token& stop) {
      std::condition_variable_any never;
      std::unique_lock lock(sending_);
      // Even after one has failed: the pipe of an idle host fills, and is read again with the next order.
      while (!never.wait_for(lock, stop, 500ms, [&] { return stop.stop_requested(); })) {
        channel_.send_sign_of_life();
      }
    });
  }

  void limit_silence(Duration longest) {
    const std::lock_guard lock(sending_);
    channel_.limit_silence(longest);
  }

  template <typename Message>
  bool send(const Message& message) {
    const std::lock_guard lock(sending_);
    return channel_.send(message);
  }

  template <typename Message>
  std::optional<Message> receive(const std::function<void()>& meanwhile = {}) {
    return channel_.receive<Message>(meanwhile);
  }

  /// Whether the other end has closed it, or does within `patience`.
  bool closed(Duration patience = 0ns) const {
    return wait_for_events(channel_.input(), POLLRDHUP, patience) != 0;
  }

 private:
  Channel channel_;
  std::mutex sending_;
  std::jthread pulse_;
};

}  // namespace mwbench
