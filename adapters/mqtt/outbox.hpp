#pragma once

#include <condition_variable>
#include <mutex>

#include "broker_common/window.hpp"
#include "client.hpp"
#include "mwbench/transport.hpp"

namespace mwbench::paho {

/// Keeps one stream's publishing within a window. Paho's own limit will not do: in C 1.3.12 an
/// acknowledgement does not wake its sending thread, which then waits for a second.
///
/// Paho calls back with its lock held, so it is never called with this class's lock held.
class Outbox final : private mqtt::iaction_listener {
 public:
  void open(Client& client, int qos, Window window) {
    client_ = &client;
    qos_ = qos;
    window_ = window;
  }

  const Window& window() const { return window_; }

  /// False if the window had no room within `patience`.
  bool send(const mqtt::string_ref& topic, Bytes payload, Duration patience) {
    std::unique_lock lock(mutex_);
    if (!wait_for_fewer_than(window_.capacity(payload.size()), lock, patience)) return false;
    ++in_flight_;
    lock.unlock();
    try {
      client_->publish(topic, payload.data(), payload.size(), qos_, false, nullptr, *this);
    } catch (const mqtt::exception& error) {
      // A lost connection is reported, with its cause, by the callback for that.
      if (error.get_return_code() != MQTTASYNC_DISCONNECTED)
        throw Failure(std::string("cannot publish: ") + error.what());
    }
    return true;
  }

  bool wait_until_empty(Duration patience) {
    std::unique_lock lock(mutex_);
    return wait_for_fewer_than(1, lock, patience);
  }

  /// The first cause is the one that every later call throws.
  void fail(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    if (failure_.empty()) failure_ = cause;
    changed_.notify_all();
  }

 private:
  bool wait_for_fewer_than(std::size_t limit, std::unique_lock<std::mutex>& lock, Duration patience) {
    if (patience > 0ns)
      changed_.wait_for(lock, patience, [&] { return !failure_.empty() || in_flight_ < limit; });
    if (!failure_.empty()) throw Failure(failure_);
    return in_flight_ < limit;
  }

  /// The broker has acknowledged a message or, at QoS 0, Paho has written it.
  void on_success(const mqtt::token& /*token*/) override {
    std::unique_lock lock(mutex_);
    --in_flight_;
    lock.unlock();
    changed_.notify_all();
  }

  void on_failure(const mqtt::token& token) override {
    // With a return code it is no refusal, but the connection that ended.
    if (token.get_return_code() != 0) return;
    fail("the broker refused a message: " + mqtt::exception::reason_code_str(token.get_reason_code()) +
         "; check its limits and access rules, and topic_prefix=");
  }

  Client* client_ = nullptr;
  int qos_ = 0;
  Window window_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t in_flight_ = 0;
  std::string failure_;
};

}  // namespace mwbench::paho
