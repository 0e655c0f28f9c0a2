#pragma once

#include <algorithm>
#include <list>
#include <proton/binary.hpp>
#include <proton/message.hpp>
#include <proton/sender_options.hpp>
#include <proton/session.hpp>
#include <proton/tracker.hpp>

#include "hub.hpp"
#include "mwbench/socket.hpp"
#include "settings.hpp"

namespace mwbench::amqp {

/// One sending link, in a session of its own.
class Outlet final : private LinkListener {
 public:
  Outlet(const Settings& settings, std::shared_ptr<Hub> hub)
      : settings_(settings), hub_(std::move(hub)), connection_(hub_->connection()) {}
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;

  ~Outlet() {
    // Proton's handles count references without a lock.
    const std::scoped_lock turn(hub_->turns());
    hub_->forget(*this);
    sender_ = {};
  }

  void attach(const std::string& node) {
    const std::scoped_lock turn(hub_->turns());
    sender_ = connection_.get().open_session().open_sender(
        node, proton::sender_options().delivery_mode(settings_.mode()));
    connection_.route(sender_, *this);
    connection_.write();
  }

  void await_credit(const std::string& node) {
    const std::scoped_lock turn(hub_->turns());
    connection_.await([this] { return sender_.credit() > 0; }, "publish to " + node, connect_patience);
  }

  /// Gives the message to Proton once the link has room, and transmits it. After false, it resumes.
  bool send(const proton::message& message, Duration patience) {
    const std::scoped_lock turn(hub_->turns());
    enqueued_ = enqueued_ || enqueue(message, patience);
    if (!enqueued_ || !transmit(patience)) return false;
    enqueued_ = false;
    return true;
  }

  void write() {
    const std::scoped_lock turn(hub_->turns());
    connection_.write();
  }

  bool settle(Duration patience) {
    const std::scoped_lock turn(hub_->turns());
    return hub_->drive([this] { return sent() && unsettled_ == 0; }, patience);
  }

 private:
  bool enqueue(const proton::message& message, Duration patience) {
    const auto has_room = [this] { return sender_.credit() > 0 && unsettled_ < settings_.window; };
    if (!has_room() && !hub_->drive(has_room, patience)) return false;
    sender_.send(message);
    if (settings_.reliable) ++unsettled_;
    return true;
  }

  bool transmit(Duration patience) {
    if (held_back() < settings_.write_batch) return true;
    if (!hub_->drive([this] { return sent(); }, patience)) return false;
    // Taken now, acknowledgements never pile up in front of a later message.
    if (connection_.read()) hub_->turns().wake_others();
    return true;
  }

  std::size_t held_back() const { return sender_.session().outgoing_bytes(); }
  /// Proton also holds messages back while the session's window is shut.
  bool sent() const { return connection_.written() && held_back() == 0; }

  void on_settle() override { --unsettled_; }

  Settings settings_;
  std::shared_ptr<Hub> hub_;
  Connection& connection_;
  proton::sender sender_;
  std::int64_t unsettled_ = 0;
  /// Proton has the message in hand.
  bool enqueued_ = false;
};

/// Has one outlet to a broker, or one to each subscriber.
class ProtonPublisher final : public Publisher {
 public:
  explicit ProtonPublisher(std::list<Outlet> outlets) : outlets_(std::move(outlets)) {
    // The body travels as a data section, which brokers pass on without decoding it.
    message_.inferred(true);
  }

  bool publish(Bytes bytes, Duration patience) override {
    if (next_ == outlets_.end()) {
      const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data());
      body_.assign(start, start + bytes.size());
      message_.body() = body_;
      next_ = outlets_.begin();
    }
    for (; next_ != outlets_.end(); ++next_) {
      if (!next_->send(message_, patience)) return false;
    }
    return true;
  }

  bool flush(Duration patience) override {
    // No subscriber's last messages wait for another's acknowledgements.
    for (auto& outlet : outlets_) outlet.write();
    return std::ranges::all_of(outlets_, [&](Outlet& outlet) { return outlet.settle(patience); });
  }

 private:
  std::list<Outlet> outlets_;
  proton::binary body_;
  proton::message message_;
  /// The outlet that the message in hand has got to.
  std::list<Outlet>::iterator next_ = outlets_.end();
};

}  // namespace mwbench::amqp
