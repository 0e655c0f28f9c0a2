#include <fmt/format.h>
#include <poll.h>
#include <proton/version.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>
#include <proton/binary.hpp>
#include <proton/delivery.hpp>
#include <proton/message.hpp>
#include <proton/receiver_options.hpp>
#include <proton/sender_options.hpp>
#include <proton/session.hpp>
#include <proton/source.hpp>
#include <proton/target.hpp>
#include <proton/tracker.hpp>
#include <proton/uuid.hpp>
#include <thread>

#include "broker_j.hpp"
#include "driven_connection.hpp"
#include "java_common/java.hpp"
#include "mwbench/adapter.hpp"
#include "mwbench/queue_name.hpp"
#include "mwbench/socket.hpp"
#include "rabbitmq/server.hpp"
#include "rabbitmq_queue.hpp"
#include "settings.hpp"

namespace mwbench::adapters {
namespace {

using amqp::Connection;
using amqp::Settings;

const std::vector<UrlScheme> schemes{{"amqp", 5672}, {"amqps", 5671, true}};

/// RabbitMQ takes a name without this for its default virtual host.
constexpr std::string_view vhost_mark = "vhost:";

class ProtonSubscriber final : public Subscriber, public Connection {
 public:
  explicit ProtonSubscriber(const Settings& settings) : settings_(settings) {}

  void attach(const std::string& node) {
    get().open_receiver(node, link_options());
    // A refusal, too, begins with an answer, but one without a source.
    await([this] { return receiver_ && !receiver_.source().address().empty(); }, "subscribe to " + node,
          connect_patience);
  }

  /// No publisher exists yet, so whatever arrives is the user's own, and goes back unacknowledged.
  void require_empty() {
    receiver_.add_credit(1);
    drive([] { return false; }, 250ms);
  }

  void await_publisher() { listener_ = bind_loopback(SOCK_STREAM); }

  std::string address() const override {
    return listener_ ? std::to_string(local_port(listener_.get())) : "";
  }

  bool receive(Sink& sink, Duration patience) override {
    if (!connected()) {
      if (wait_for_events(listener_.get(), POLLIN, patience) == 0) return false;
      answer_peer(Descriptor(checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")));
    }
    if (std::exchange(sink_, &sink) == nullptr) renew_credit();
    delivered_ = false;
    return drive([this] { return delivered_; }, patience);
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
  /// Proton's own credit window would let messages in before there is a sink for them.
  proton::receiver_options link_options() const {
    return proton::receiver_options().delivery_mode(settings_.mode()).credit_window(0);
  }

  void renew_credit() {
    if (!receiver_ || sink_ == nullptr) return;
    const int used = settings_.credit - receiver_.credit();
    if (used >= settings_.credit_batch) receiver_.add_credit(static_cast<std::uint32_t>(used));
  }

  void on_receiver_open(proton::receiver& receiver) override {
    if (receiver.uninitialized()) receiver.open(link_options());
    receiver_ = receiver;
    renew_credit();
  }

  void on_message(proton::delivery& /*delivery*/, proton::message& message) override {
    if (sink_ == nullptr) return fail("the queue " + receiver_.source().address() + " is not empty");
    if (message.body().type() != proton::BINARY) return fail("a message that mwbench did not send arrived");
    // Proton 0.37 copies into a proton::binary byte by byte, but into a string with memcpy.
    proton::coerce(message.body(), body_);
    sink_->deliver(std::as_bytes(std::span(body_)));
    delivered_ = true;
    renew_credit();
  }

  Settings settings_;
  Descriptor listener_;
  proton::receiver receiver_;
  std::string body_;
  Sink* sink_ = nullptr;
  bool delivered_ = false;
  std::jthread thread_;
};

/// A connection with one sending link.
class Outlet final : public Connection {
 public:
  explicit Outlet(const Settings& settings) : settings_(settings) {}

  void attach(const std::string& node) {
    sender_ = get().open_sender(node, proton::sender_options().delivery_mode(settings_.mode()));
    write();
  }

  void await_credit(const std::string& node) {
    await([this] { return sender_.credit() > 0; }, "publish to " + node, connect_patience);
  }

  /// Gives the message to Proton, once the link has room for it.
  bool enqueue(const proton::message& message, Duration patience) {
    const auto has_room = [this] { return sender_.credit() > 0 && unsettled_ < settings_.window; };
    if (!has_room() && !drive(has_room, patience)) return false;
    sender_.send(message);
    if (settings_.reliable) ++unsettled_;
    return true;
  }

  bool transmit(Duration patience) {
    if (held_back() < settings_.write_batch) return true;
    if (!drive([this] { return sent(); }, patience)) return false;
    // Taken now, acknowledgements never pile up in front of a later message.
    read();
    return true;
  }

  bool settle(Duration patience) {
    return drive([this] { return sent() && unsettled_ == 0; }, patience);
  }

 private:
  std::size_t held_back() const { return sender_.session().outgoing_bytes(); }
  /// Proton also holds messages back while the session's window is shut.
  bool sent() const { return written() && held_back() == 0; }

  void on_tracker_settle(proton::tracker& /*tracker*/) override { --unsettled_; }
  void on_tracker_reject(proton::tracker& /*tracker*/) override { fail("the broker rejected a message"); }
  void on_tracker_release(proton::tracker& /*tracker*/) override {
    fail("the broker released a message, which it does when no queue takes it");
  }

  Settings settings_;
  proton::sender sender_;
  std::int64_t unsettled_ = 0;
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
    for (; next_ != outlets_.end(); ++next_, enqueued_ = false) {
      enqueued_ = enqueued_ || next_->enqueue(message_, patience);
      if (!enqueued_ || !next_->transmit(patience)) return false;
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
  /// How far the message in hand has got: to which outlet, and whether Proton has it there.
  std::list<Outlet>::iterator next_ = outlets_.end();
  bool enqueued_ = false;
};

class ProtonTransport final : public Transport {
 public:
  explicit ProtonTransport(const Session& session)
      : options_(session.options),
        settings_(options_, session.workload),
        broker_(broker_address(options_, schemes)) {
    if (rabbitmq() && broker_.path.starts_with(vhost_mark)) broker_.path.erase(0, vhost_mark.size());
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    auto subscriber = std::make_unique<ProtonSubscriber>(settings_);
    if (broker_.host.empty()) {
      subscriber->await_publisher();
    } else {
      log_in(*subscriber);
      const bool own_queue = rabbitmq() && !options_.has("queue");
      subscriber->attach(own_queue ? amqp::make_rabbitmq_queue(broker_, key_for(topic)) : node_for(topic));
      if (options_.has("queue")) subscriber->require_empty();
    }
    return subscriber;
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    std::list<Outlet> outlets;
    if (broker_.host.empty()) {
      for (const auto& address : addresses) {
        auto& outlet = outlets.emplace_back(settings_);
        outlet.call_peer(
            connect_socket("127.0.0.1", static_cast<std::uint16_t>(std::stoi(address)), SOCK_STREAM));
        outlet.attach(topic.name);
      }
    } else {
      auto& outlet = outlets.emplace_back(settings_);
      log_in(outlet);
      outlet.attach(node_for(topic));
      outlet.await_credit(node_for(topic));
    }
    return std::make_unique<ProtonPublisher>(std::move(outlets));
  }

  Properties describe() const override {
    Properties settings{{"delivery_mode", settings_.reliable ? "at-least-once" : "at-most-once"},
                        {"credit", std::to_string(settings_.credit)},
                        {"credit_batch", std::to_string(settings_.credit_batch)},
                        {"write_batch_bytes", std::to_string(settings_.write_batch)}};
    if (settings_.reliable) settings["window"] = std::to_string(settings_.window);
    if (!broker_version_.empty()) settings["broker_version"] = broker_version_;
    return settings;
  }

 private:
  bool rabbitmq() const { return options_.text("broker") == "rabbitmq"; }

  void log_in(Connection& connection) {
    auto broker = broker_;
    if (rabbitmq() && !broker.path.empty()) broker.path.insert(0, vhost_mark);
    connection.log_in(broker, options_.text("client_id", "mwbench-" + proton::uuid::random().str()));
    const auto product = connection.announced("product");
    // Broker-J calls itself "unknown" when it runs without its distribution's files.
    if (!product.empty() && product != "unknown")
      broker_version_ = product + " " + connection.announced("version");
  }

  std::string key_for(const Topic& topic) const { return options_.text("topic_prefix") + topic.name; }

  /// AMQP 1.0 leaves the form of an address to each broker.
  std::string node_for(const Topic& topic) const {
    if (options_.has("queue")) return (rabbitmq() ? "/amq/queue/" : "") + queue_name(options_, topic);
    if (!rabbitmq()) return (options_.text("broker") == "qpid" ? "amq.topic/" : "") + key_for(topic);
    // A slash would end the routing key.
    auto key = key_for(topic);
    for (auto at = key.find('/'); at != std::string::npos; at = key.find('/')) key.replace(at, 1, "%2F");
    return "/exchange/amq.topic/" + key;
  }

  Options options_;
  Settings settings_;
  BrokerAddress broker_;
  std::string broker_version_;
};

Traits assess(const Options& options, const Workload& workload) {
  broker_address(options, schemes);
  const auto broker = options.text("broker");
  for (const std::string name : {"url", "topic_prefix", "queue", "client_id"}) {
    if (broker == "none" && options.has(name)) throw UsageError(name + " has no meaning with broker=none");
  }
  if (!options.has("url") && (broker == "other" || options.has("queue"))) {
    throw UsageError((broker == "other" ? "broker=other" : "queue") +
                     std::string(" is for your own broker; add url="));
  }
  if (options.has("jit") && broker != "qpid") throw UsageError("jit is for broker=qpid");
  if (options.has("queue") && options.has("topic_prefix")) {
    throw UsageError("queue and topic_prefix exclude each other; give one");
  }

  Traits traits{.guarantee = workload.delivery, .priming = broker == "qpid" ? jvm_priming(options) : 0};
  // The brokers count a message's few bytes of framing against their limit.
  const auto limit = (broker == "qpid" ? broker_j_max_message_size : rabbitmq_max_message_size) - 64;
  if (broker != "none" && !options.has("url") && workload.max_size > limit) {
    traits.unsupported = fmt::format("the private broker takes at most {} bytes a message", limit);
  }
  if (options.has("queue") && workload.subscribers > 1) {
    traits.unsupported = "a queue gives each message to only one subscriber";
  }
  return traits;
}

std::optional<BrokerRecipe> private_broker(const Options& options) {
  if (options.text("broker") == "none") return std::nullopt;
  return options.text("broker") == "qpid" ? broker_j(options) : rabbitmq_server(true, options.tuned());
}

}  // namespace

Adapter proton() {
  return {
      .name = "proton",
      .summary = "AMQP 1.0 through RabbitMQ or Qpid Broker-J, or peer to peer",
      .library =
          fmt::format("Qpid Proton C++ {}.{}.{}", PN_VERSION_MAJOR, PN_VERSION_MINOR, PN_VERSION_POINT),
      .options = with_address_options(
          "amqps://HOST:5671/VHOST",
          {{.name = "broker",
            .kind = OptionKind::choice,
            .help = "The broker to start, or the kind that url names; none is peer to peer",
            .fallback = "rabbitmq",
            .choices = {"rabbitmq", "qpid", "none", "other"}},
           {.name = "credit",
            .kind = OptionKind::integer,
            .help = "Messages a subscriber lets in ahead; tuned: 8 MiB of them, from 2 to 1000; stock: 10",
            .min = 1},
           {.name = "window",
            .kind = OptionKind::integer,
            .help = "Most messages sent and not yet accepted; 8 MiB of them, from 2 to 1000",
            .min = 1},
           {"topic_prefix", OptionKind::text, "Goes before each topic's name"},
           {"queue", OptionKind::text, "Send straight to this queue, which must exist and be empty"},
           {"client_id", OptionKind::text, "The container id of every connection"},
           jit_option(),
           dispatch_option()}),
      .assess = assess,
      .open = open_as<ProtonTransport>,
      .broker = private_broker};
}

}  // namespace mwbench::adapters
