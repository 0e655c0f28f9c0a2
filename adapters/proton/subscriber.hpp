#pragma once

#include <proton/message.hpp>
#include <proton/receiver_options.hpp>
#include <proton/session.hpp>
#include <proton/source.hpp>
#include <thread>

#include "broker_common/recycling_queue.hpp"
#include "hub.hpp"
#include "mwbench/socket.hpp"
#include "settings.hpp"

namespace mwbench::amqp {

class ProtonSubscriber final : public Subscriber {
 public:
  ProtonSubscriber(const Settings& settings, std::shared_ptr<Hub> hub)
      : settings_(settings), hub_(std::move(hub)) {}

  ~ProtonSubscriber() override {
    thread_ = {};
    // Proton's handles count references without a lock.
    const std::scoped_lock turn(hub_->turns());
    hub_->forget(node_);
    for (const auto& inlet : inlets_) hub_->forget(inlet);
    inlets_.clear();
  }

  void attach(const std::string& node) {
    const std::scoped_lock turn(hub_->turns());
    auto& connection = hub_->connection();
    auto& inlet =
        inlets_.emplace_back(*this, connection.get().open_session().open_receiver(node, link_options()));
    connection.route(inlet.receiver, inlet);
    // A refusal, too, begins with an answer, but one without a source.
    connection.await([&] { return inlet.attached && !inlet.receiver.source().address().empty(); },
                     "subscribe to " + node, connect_patience);
  }

  /// No publisher exists yet, so whatever arrives is the user's own, and goes back unacknowledged.
  void require_empty() {
    const std::scoped_lock turn(hub_->turns());
    inlets_.front().receiver.add_credit(1);
    hub_->drive([] { return false; }, 250ms);
  }

  void await_publishers(const Topic& topic) {
    const std::scoped_lock turn(hub_->turns());
    node_ = topic.name;
    hub_->expect(node_, topic.publishers, [this](proton::receiver& receiver) {
      receiver.open(link_options());
      return &inlets_.emplace_back(*this, receiver);
    });
  }

  std::string address() const override { return hub_->address(); }

  bool receive(Sink& sink, Duration patience) override {
    const std::scoped_lock turn(hub_->turns());
    if (std::exchange(sink_, &sink) == nullptr) {
      for (auto& inlet : inlets_) renew_credit(inlet);
    }
    if (hub_->turns().shared()) return receive_among_others(patience);
    delivered_ = false;
    return hub_->drive([this] { return delivered_; }, patience);
  }

  void listen(Sink& sink) override {
    thread_ = std::jthread([this, &sink](const std::stop_token& stop) {
      try {
        while (!stop.stop_requested()) receive(sink, 50ms);
      } catch (const Failure& failure) {
        sink.fail(failure.what());
      }
    });
  }

 private:
  /// The link from the broker, or from one publisher.
  struct Inlet final : LinkListener {
    Inlet(ProtonSubscriber& subscriber, const proton::receiver& link) : owner(subscriber), receiver(link) {}

    void on_attach() override {
      attached = true;
      owner.renew_credit(*this);
    }
    void on_message(proton::message& message) override { owner.take(*this, message); }

    ProtonSubscriber& owner;
    proton::receiver receiver;
    bool attached = false;
    /// Its messages in `arrivals_`, which still count against its credit.
    int waiting = 0;
  };

  struct Arrival {
    Inlet* inlet = nullptr;
    std::string body;
  };

  /// Proton's own credit window would let messages in before there is a sink for them.
  proton::receiver_options link_options() const {
    return proton::receiver_options().delivery_mode(settings_.mode()).credit_window(0);
  }

  void renew_credit(Inlet& inlet) {
    if (sink_ == nullptr) return;
    const int used = settings_.credit - inlet.receiver.credit() - inlet.waiting;
    if (used >= settings_.credit_batch) inlet.receiver.add_credit(static_cast<std::uint32_t>(used));
  }

  void take(Inlet& inlet, proton::message& message) {
    if (sink_ == nullptr) throw Failure("the queue " + inlet.receiver.source().address() + " is not empty");
    if (message.body().type() != proton::BINARY) throw Failure("a message that mwbench did not send arrived");
    auto& arrival = arrivals_.next();
    // Proton 0.37 copies into a proton::binary byte by byte, but into a string with memcpy.
    proton::coerce(message.body(), arrival.body);
    if (hub_->turns().shared()) {
      // This may be the thread of another stream.
      arrival.inlet = &inlet;
      arrivals_.push();
      ++inlet.waiting;
      return;
    }
    sink_->deliver(std::as_bytes(std::span(arrival.body)));
    delivered_ = true;
    renew_credit(inlet);
  }

  bool receive_among_others(Duration patience) {
    if (arrivals_.empty() && !hub_->drive([this] { return !arrivals_.empty(); }, patience)) return false;
    const auto& arrival = arrivals_.front();
    hub_->turns().without([&] { sink_->deliver(std::as_bytes(std::span(arrival.body))); });
    --arrival.inlet->waiting;
    renew_credit(*arrival.inlet);
    arrivals_.pop();
    return true;
  }

  Settings settings_;
  std::shared_ptr<Hub> hub_;
  /// What peers attach to.
  std::string node_;
  std::list<Inlet> inlets_;
  RecyclingQueue<Arrival> arrivals_;
  Sink* sink_ = nullptr;
  bool delivered_ = false;
  std::jthread thread_;
};

}  // namespace mwbench::amqp
