#include <fmt/format.h>

#include <map>

#include "broker_common/tls.hpp"
#include "client.hpp"
#include "inbox.hpp"
#include "mosquitto.hpp"
#include "mwbench/adapter.hpp"
#include "mwbench/stream_settings.hpp"
#include "outbox.hpp"

namespace mwbench::paho {
namespace {

/// Paho searches the whole window for each new message, and stalls once its socket is full.
constexpr Window default_window{.messages = 100, .bytes = 512 << 10};
/// A PUBLISH's type, length, topic length, identifier and property length, at their longest.
constexpr std::size_t publish_overhead = 10;
constexpr std::size_t longest_topic = 8 << 10;

int qos_for(const Options& options, const Workload& workload) {
  return static_cast<int>(options.number("qos", workload.delivery == Delivery::reliable ? 1 : 0));
}

ClientSettings client_settings(const Options& options, const Workload& workload) {
  return {.address = address_from(options),
          .id_prefix = options.text("client_id"),
          .version = options.text("version") == "5" ? MQTTVERSION_5 : MQTTVERSION_3_1_1,
          .qos = qos_for(options, workload),
          .tuned = options.tuned()};
}

/// Hands each message, and the end of the connection, to the subscriber of its topic.
class Router {
 public:
  Inbox& add(const std::string& topic) {
    const std::scoped_lock lock(mutex_);
    return routes_[topic].inbox;
  }

  void redirect(const std::string& topic, Sink& listener) {
    const std::scoped_lock lock(mutex_);
    routes_[topic].listener = &listener;
  }

  void remove(const std::string& topic) {
    const std::scoped_lock lock(mutex_);
    routes_.erase(topic);
  }

  void route(mqtt::const_message_ptr message) {
    const std::scoped_lock lock(mutex_);
    const auto found = routes_.find(message->get_topic());
    if (found == routes_.end()) return;
    auto& [inbox, listener] = found->second;
    if (listener == nullptr) return inbox.put(std::move(message));
    listener->deliver(payload_of(*message));
  }

  void fail(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    for (auto& [topic, route] : routes_) {
      route.listener == nullptr ? route.inbox.fail(cause) : route.listener->fail(cause);
    }
  }

 private:
  struct Route {
    Inbox inbox;
    Sink* listener = nullptr;
  };

  std::mutex mutex_;
  std::map<std::string, Route> routes_;
};

class MqttSubscriber final : public Subscriber {
 public:
  MqttSubscriber(Router& router, std::string topic)
      : router_(router), topic_(std::move(topic)), inbox_(router.add(topic_)) {}
  ~MqttSubscriber() override { router_.remove(topic_); }

  bool receive(Sink& sink, Duration patience) override {
    const auto message = inbox_.take(patience);
    if (message) sink.deliver(payload_of(*message));
    return message != nullptr;
  }

  void listen(Sink& sink) override { router_.redirect(topic_, sink); }

 private:
  Router& router_;
  std::string topic_;
  Inbox& inbox_;
};

class MqttPublisher final : public Publisher {
 public:
  MqttPublisher(Client& client, Outbox& outbox, const std::string& topic, bool coalescing)
      : client_(client), outbox_(outbox), topic_(topic), coalescing_(coalescing) {}

  bool publish(Bytes message, Duration patience) override {
    if (!awaiting_own_ && !outbox_.send(topic_, message, patience)) return false;
    awaiting_own_ = outbox_.window().synchronous() && !outbox_.wait_until_empty(patience);
    return !awaiting_own_;
  }

  bool flush(Duration patience) override {
    if (!outbox_.wait_until_empty(patience)) return false;
    if (coalescing_) {
      // Setting the option sends what Nagle's algorithm holds.
      client_.set_no_delay(true);
      client_.set_no_delay(false);
    }
    return true;
  }

 private:
  Client& client_;
  Outbox& outbox_;
  mqtt::string_ref topic_;
  bool coalescing_;
  /// The message in hand is sent, and only its acknowledgement is missing.
  bool awaiting_own_ = false;
};

/// One connection for all endpoints: Paho serves every client of a process from the same two threads.
class MqttTransport final : public Transport {
 public:
  explicit MqttTransport(const Session& session)
      : options_(session.options),
        settings_(client_settings(options_, session.workload)),
        topic_prefix_(options_.text("topic_prefix")),
        // At QoS 2 nothing answers a PUBCOMP, so what follows one would wait for a delayed ACK.
        coalescing_(settings_.tuned && session.workload.flood && settings_.qos < 2),
        outboxes_(session.workload.streams),
        client_(settings_) {
    client_.set_message_callback(
        [this](mqtt::const_message_ptr message) { router_.route(std::move(message)); });
    client_.set_disconnected_handler([this](const mqtt::properties&, mqtt::ReasonCode reason) {
      fail("the broker closed the connection: " + mqtt::exception::reason_code_str(reason));
    });
    client_.set_connection_lost_handler([this](const std::string&) {
      fail("lost the connection to the broker at " + settings_.address.endpoint() +
           (settings_.version == MQTTVERSION_5 ? "" : "; with version=5 a broker can say why"));
    });
    limits_ = client_.log_in();
    if (coalescing_) client_.set_no_delay(false);
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    auto subscriber = std::make_unique<MqttSubscriber>(router_, topic_prefix_ + topic.name);
    client_.subscribe_to(topic_prefix_ + topic.name, qos_for(options_, topic.workload));
    note_settings(topic);
    return subscriber;
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    const auto name = topic_prefix_ + topic.name;
    const auto max_size = topic.workload.max_size;
    if (const auto packet = publish_overhead + name.size() + max_size; packet > limits_.maximum_packet_size) {
      throw Failure(fmt::format(
          "a message of {} bytes needs a packet of {}, and the broker's Maximum Packet Size is {}", max_size,
          packet, limits_.maximum_packet_size));
    }
    auto& outbox = outboxes_.at(topic.stream);
    outbox.open(client_, qos_for(options_, topic.workload), window_for(topic));
    note_settings(topic);
    return std::make_unique<MqttPublisher>(client_, outbox, name, coalescing_);
  }

  Properties describe() const override {
    auto settings = of_streams_;
    settings.insert({{"version", settings_.version == MQTTVERSION_5 ? "5" : "3.1.1"},
                     {"receive_maximum", std::to_string(limits_.receive_maximum)},
                     {"tls", settings_.address.tls ? "true" : "false"},
                     {"no_delay", client_.no_delay() ? "true" : "false"},
                     {"blocking_writes", settings_.tuned ? "true" : "false"},
                     {"trace_level", settings_.tuned ? "error" : "default"}});
    return settings;
  }

 private:
  /// The limits are the connection's, so each stream gets an equal part.
  Window window_for(const Topic& topic) const {
    const auto limit = qos_for(options_, topic.workload) > 0 ? limits_.receive_maximum : most_in_flight;
    if (limit < outboxes_.size()) {
      throw Failure(fmt::format("the broker's Receive Maximum of {} is too low for {} streams", limit,
                                outboxes_.size()));
    }
    auto window = Window::from(options_, default_window);
    window.messages = std::min(window.messages, limit / outboxes_.size());
    return window;
  }

  void note_settings(const Topic& topic) {
    describe_stream(of_streams_, topic,
                    {{"qos", std::to_string(qos_for(options_, topic.workload))},
                     {"window", window_for(topic).describe()}});
  }

  /// Runs on Paho's threads, one at a time. The first cause is the most exact.
  void fail(const std::string& cause) {
    if (std::exchange(failed_, true)) return;
    for (auto& outbox : outboxes_) outbox.fail(cause);
    router_.fail(cause);
  }

  Options options_;
  ClientSettings settings_;
  std::string topic_prefix_;
  bool coalescing_;
  BrokerLimits limits_;
  bool failed_ = false;
  Properties of_streams_;
  Router router_;
  /// By stream.
  std::vector<Outbox> outboxes_;
  /// Last, because it calls the others until it is destroyed.
  Client client_;
};

Traits assess(const Options& options, const Workload& workload) {
  const auto settings = client_settings(options, workload);
  check_tls_files(settings.address);
  if (const auto prefix = options.text("topic_prefix");
      prefix.find_first_of("+#") != std::string::npos || prefix.starts_with('$')) {
    throw UsageError("topic_prefix cannot hold the wildcards + and #, or start with $");
  }
  const bool fits = workload.max_size + publish_overhead + longest_topic <= largest_packet;
  return {.unsupported = fits ? "" : "an MQTT packet holds less than 256 MiB",
          .guarantee = settings.qos > 0 ? Delivery::reliable : Delivery::best_effort,
          .crosses_threads = !options.listener()};
}

std::string library_version() {
  for (const auto* entry = MQTTAsync_getVersionInfo(); entry->name != nullptr; ++entry) {
    if (std::string_view(entry->name) == "Version") return std::string("Paho MQTT C++ on C ") + entry->value;
  }
  return "Paho MQTT C++";
}

}  // namespace
}  // namespace mwbench::paho

namespace mwbench::adapters {

Adapter mqtt() {
  return {.name = "mqtt",
          .summary = "MQTT through Mosquitto, or through your own broker",
          .library = paho::library_version(),
          .options = with_address_options(
              "tcp://HOST:1883 or mqtts://HOST:8883",
              {{.name = "qos",
                .kind = OptionKind::integer,
                .help = "1 when reliable, 0 when best-effort; or 2",
                .max = 2},
               {"version", OptionKind::choice, "The protocol's version", "5", {"3.1.1", "5"}},
               {.name = "window",
                .kind = OptionKind::integer,
                .help = "Most messages awaiting acknowledgement; 1 waits for each. Otherwise 100, or 512 KiB "
                        "if fewer",
                .min = 1,
                .max = 65'000},
               dispatch_option(),
               {"client_id", OptionKind::text, "Start of each process's client identifier", "mwbench"},
               {"topic_prefix", OptionKind::text, "Start of each topic's name", "mwbench/"}}),
          .assess = paho::assess,
          .open = open_as<paho::MqttTransport>,
          .broker = [](const Options& options) { return std::optional(mosquitto_server(options.tuned())); },
          .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
