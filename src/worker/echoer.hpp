#pragma once

#include <condition_variable>
#include <list>

#include "mwbench/transport.hpp"
#include "worker/node.hpp"

namespace mwbench {

/// After this, a waiting publisher is flushed, so that a refusal of its last message comes to light.
inline constexpr Duration suspicious_silence = 1s;

/// Offers a message until the middleware takes it. Throws a Failure after the timeout, and returns
/// false if the trial ends first. For the main thread, once a first attempt was refused.
bool keep_publishing(Publisher& publisher, Bytes message, Node& node,
                     const std::function<void()>& meanwhile = {});

/// Returns a subscriber's messages to the publisher, in order.
class Echoer {
 public:
  explicit Echoer(Node& node) : node_(node), listener_(node.job.session.options.listener()) {}

  void connect(Publisher& publisher) { publisher_ = &publisher; }

  void echo(Bytes message) {
    if (listener_) return echo_from_callback(message);
    if (!publisher_.load()->publish(message, patience_slice)) keep_publishing(*publisher_, message, node_);
  }

  /// Returns a message that the callback could not, waiting one slice for it.
  void echo_deferred();

 private:
  void echo_from_callback(Bytes message);

  Node& node_;
  bool listener_;
  std::atomic<Publisher*> publisher_ = nullptr;

  /// While this is not empty the main thread has the publisher, and otherwise the callback.
  std::atomic<std::size_t> deferred_count_ = 0;
  std::mutex mutex_;
  std::condition_variable deferred_one_;
  std::list<std::vector<std::byte>> deferred_;
  std::list<std::vector<std::byte>> spare_;
};

}  // namespace mwbench
