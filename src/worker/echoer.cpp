#include "worker/echoer.hpp"

#include <sched.h>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

/// A larger message can wait for acknowledgements, which the callback's own thread has to read.
constexpr std::size_t largest_callback_echo = 16 << 10;

}  // namespace

bool keep_publishing(Publisher& publisher, Bytes message, Node& node,
                     const std::function<void()>& meanwhile) {
  const auto timeout = node.job.settings.timeout;
  const auto deadline = Clock::now() + timeout;
  do {
    const auto now = Clock::now();
    if (node.control.leaving()) return false;
    if (now > deadline) throw Failure("the middleware accepted no message for " + format_time(timeout));
    node.dead_man.feed(now);
    if (meanwhile) meanwhile();
    sched_yield();
  } while (!publisher.publish(message, patience_slice));
  return true;
}

void Echoer::echo_from_callback(Bytes message) {
  if (deferred_count_ == 0 && message.size() <= largest_callback_echo &&
      publisher_.load()->publish(message, 0ns)) {
    return;
  }
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) spare_.emplace_back();
  spare_.front().assign(message.begin(), message.end());
  deferred_.splice(deferred_.end(), spare_, spare_.begin());
  ++deferred_count_;
  deferred_one_.notify_one();
}

void Echoer::echo_deferred() {
  std::unique_lock lock(mutex_);
  if (!deferred_one_.wait_for(lock, patience_slice, [this] { return !deferred_.empty(); })) return;
  const Bytes message = deferred_.front();
  lock.unlock();
  if (!publisher_.load()->publish(message, patience_slice)) keep_publishing(*publisher_, message, node_);
  lock.lock();
  spare_.splice(spare_.begin(), deferred_, deferred_.begin());
  --deferred_count_;
}

}  // namespace mwbench
