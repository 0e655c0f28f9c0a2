#include <fmt/format.h>
#include <proton/version.h>

#include <proton/uuid.hpp>

#include "broker_common/connection_pool.hpp"
#include "broker_j.hpp"
#include "java_common/java.hpp"
#include "mwbench/adapter.hpp"
#include "mwbench/queue_name.hpp"
#include "mwbench/socket.hpp"
#include "mwbench/stream_settings.hpp"
#include "publisher.hpp"
#include "rabbitmq/server.hpp"
#include "rabbitmq_queue.hpp"
#include "subscriber.hpp"

namespace mwbench::adapters {
namespace {

using amqp::Hub;

const std::vector<UrlScheme> schemes{{"amqp", 5672}, {"amqps", 5671, true}};

/// RabbitMQ takes a name without this for its default virtual host.
constexpr std::string_view vhost_mark = "vhost:";

class ProtonTransport final : public Transport {
 public:
  explicit ProtonTransport(const Session& session)
      : options_(session.options),
        shared_(session.workload.streams > 1),
        own_host_(session.network.address),
        broker_(broker_address(options_, schemes)) {
    if (rabbitmq() && broker_.path.starts_with(vhost_mark)) broker_.path.erase(0, vhost_mark.size());
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    const auto hub = hub_named(names_.for_subscriber(topic),
                               [this](Hub& made) { brokered() ? log_in(made) : made.listen(own_host_); });
    auto subscriber = std::make_unique<amqp::ProtonSubscriber>(settings_for(topic), hub);
    if (brokered()) {
      const bool own_queue = rabbitmq() && !options_.has("queue");
      subscriber->attach(own_queue ? amqp::make_rabbitmq_queue(broker_, key_for(topic)) : node_for(topic));
      if (options_.has("queue")) subscriber->require_empty();
    } else {
      subscriber->await_publishers(topic);
    }
    return subscriber;
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    const auto settings = settings_for(topic);
    std::list<amqp::Outlet> outlets;
    if (brokered()) {
      auto& outlet = outlets.emplace_back(
          settings, hub_named(names_.for_publisher(topic), [this](Hub& made) { log_in(made); }));
      outlet.attach(node_for(topic));
      outlet.await_credit(node_for(topic));
    } else {
      for (const auto& address : addresses) {
        const auto call = [&](Hub& made) {
          made.connection().call_peer(connect_to_subscriber(address, SOCK_STREAM));
        };
        outlets.emplace_back(settings, hub_named(address, call)).attach(topic.name);
      }
    }
    return std::make_unique<amqp::ProtonPublisher>(std::move(outlets));
  }

  Properties describe() const override { return in_force_; }

 private:
  bool brokered() const { return !broker_.host.empty(); }
  bool rabbitmq() const { return options_.text("broker") == "rabbitmq"; }

  amqp::Settings settings_for(const Topic& topic) {
    const amqp::Settings settings(options_, topic.workload);
    describe_stream(in_force_, topic,
                    {{"delivery_mode", settings.reliable ? "at-least-once" : "at-most-once"},
                     {"credit", std::to_string(settings.credit)},
                     {"credit_batch", std::to_string(settings.credit_batch)},
                     {"write_batch_bytes", std::to_string(settings.write_batch)}});
    if (settings.reliable) describe_stream(in_force_, topic, {{"window", std::to_string(settings.window)}});
    return settings;
  }

  std::shared_ptr<Hub> hub_named(const std::string& name, const std::function<void(Hub&)>& start) {
    return hubs_.get(name, [&] {
      auto hub = std::make_shared<Hub>(shared_);
      start(*hub);
      return hub;
    });
  }

  void log_in(Hub& hub) {
    auto& connection = hub.connection();
    auto broker = broker_;
    if (rabbitmq() && !broker.path.empty()) broker.path.insert(0, vhost_mark);
    connection.log_in(broker, options_.text("client_id", "mwbench-" + proton::uuid::random().str()));
    const auto product = connection.announced("product");
    // Broker-J calls itself "unknown" when it runs without its distribution's files.
    if (!product.empty() && product != "unknown")
      in_force_["broker_version"] = product + " " + connection.announced("version");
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
  bool shared_;
  std::string own_host_;
  BrokerAddress broker_;
  ConnectionNames names_;
  ConnectionPool<Hub> hubs_;
  Properties in_force_;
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
      .broker = private_broker,
      .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
