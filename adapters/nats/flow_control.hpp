#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>

#include "broker_common/unique_name.hpp"
#include "broker_common/window.hpp"
#include "connection.hpp"

// Core NATS never slows a publisher down: it drops for, or disconnects, a subscriber that is behind. So a
// few messages in each window carry a reply subject, and each subscriber answers once it has read one.

namespace mwbench::nats {

/// The subscriber's side.
class Acknowledger {
 public:
  explicit Acknowledger(Connection& connection) : connection_(connection) {}

  void answer_if_asked(const Message& message) {
    const char* subject = natsMsg_GetReply(message.get());
    if (subject != nullptr) connection_.publish(subject, std::as_bytes(std::span(name_)));
  }

 private:
  Connection& connection_;
  std::string name_ = unique_name("");
};

/// The publisher's side. Positions count in shares of the window, of which a large message takes many.
class WindowedSender {
 public:
  WindowedSender(Connection& connection, const std::string& subject, std::size_t subscribers, Window window)
      : connection_(connection),
        subscribers_(subscribers),
        window_(window),
        reply_prefix_(unique_name(subject + ".") + "."),
        answers_(connection.subscribe(reply_prefix_ + "*", true)) {}

  /// False if the slowest subscriber left no room within `patience`.
  bool send(const char* subject, Bytes payload, Duration patience) {
    while (sent_ - read_by_all_ >= window_.messages) {
      const auto answer = connection_.next(answers_, patience);
      if (!answer) return false;
      note(answer);
    }
    const auto fitting = window_.capacity(payload.size());
    sent_ += (window_.messages + fitting - 1) / fitting;
    if ((sent_ - asked_) * questions_per_window < window_.messages) {
      connection_.publish(subject, payload);
    } else {
      asked_ = sent_;
      connection_.publish(subject, payload, (reply_prefix_ + std::to_string(asked_)).c_str());
    }
    return true;
  }

 private:
  static constexpr std::uint64_t questions_per_window = 4;

  void note(const Message& answer) {
    const auto name = payload_of(answer);
    // The server itself answers, with nothing, when a subject has no subscriber.
    if (name.empty()) return;
    read_by_[std::string(natsMsg_GetData(answer.get()), name.size())] =
        std::strtoull(natsMsg_GetSubject(answer.get()) + reply_prefix_.size(), nullptr, 10);
    if (read_by_.size() < subscribers_) return;
    read_by_all_ =
        std::ranges::min_element(read_by_, {}, [](const auto& entry) { return entry.second; })->second;
  }

  Connection& connection_;
  std::size_t subscribers_;
  Window window_;
  std::string reply_prefix_;
  Subscription answers_;

  std::uint64_t sent_ = 0;
  std::uint64_t asked_ = 0;
  std::map<std::string, std::uint64_t> read_by_;
  std::uint64_t read_by_all_ = 0;
};

}  // namespace mwbench::nats
