#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "mwbench/transport.hpp"

namespace mwbench::conformance {

/// Its first byte is the number of its publisher.
using Message = std::string;

Message random_message(std::size_t size, std::size_t seed, std::size_t publisher = 0);

template <typename Condition>
bool eventually(Condition holds, Duration patience = 20s) {
  const auto deadline = Clock::now() + patience;
  while (!holds()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

/// A subscriber, and what it has received from each publisher.
class Reader final : private Sink {
 public:
  Reader(std::unique_ptr<Subscriber> subscriber, bool listener);
  ~Reader() { close(); }

  /// Receives on a thread from now on, unless the library calls back.
  void start(Duration patience);
  void stop() { thread_ = {}; }
  void close();

  std::string address() const { return subscriber_->address(); }
  bool probed_by(std::size_t publisher);
  std::size_t count(std::size_t publisher = 0);
  std::vector<Message> messages(std::size_t publisher = 0);

  std::atomic<bool> paused = false;
  /// Where it returns each message, in an echo.
  std::atomic<Publisher*> echo = nullptr;

 private:
  void deliver(Bytes bytes) override;
  void fail(const std::string& cause) override;

  std::mutex mutex_;
  std::set<std::size_t> probed_;
  std::map<std::size_t, std::vector<Message>> messages_;
  bool listener_;
  std::unique_ptr<Subscriber> subscriber_;
  std::jthread thread_;
};

/// The endpoints of one stream. What cannot be done in time throws a Failure.
struct Flow {
  void send(const Message& message) const;
  void flush(std::size_t publisher = 0) const;
  /// Until a message has passed on every path.
  void probe();
  /// Waits for each message before the next, with no flush, so that even best-effort loses none.
  void expect_delivered_singly(const std::vector<Message>& messages);

  std::vector<std::unique_ptr<Publisher>> publishers;
  std::vector<std::unique_ptr<Publisher>> echoers;
  /// The subscribers, and in an echo then the reader of each one's replies.
  std::list<Reader> readers;
};

}  // namespace mwbench::conformance
