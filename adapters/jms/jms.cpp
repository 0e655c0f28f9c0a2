#include <fmt/format.h>

#include <random>

#include "broker_common/connection_pool.hpp"
#include "broker_common/unique_name.hpp"
#include "brokers.hpp"
#include "endpoint.hpp"
#include "java_common/java.hpp"
#include "mwbench/adapter.hpp"
#include "mwbench/queue_name.hpp"
#include "mwbench/stream_settings.hpp"
#include "provider.hpp"

namespace mwbench::adapters {
namespace {

using jms::Configuration;
using jms::Endpoint;

/// A Java array holds under 2 GiB, and providers copy a body into buffers that grow by doubling.
constexpr std::size_t largest_message = std::size_t{512} << 20;
/// Each persistent message waits for the disk, beside which the compiler matters little.
constexpr std::uint64_t persistent_priming = 2'000;

class JmsSubscriber final : public Subscriber, public Endpoint {
 public:
  using Endpoint::Endpoint;

  bool receive(Sink& sink, Duration patience) override { return Endpoint::receive(sink, patience); }
  void listen(Sink& sink) override { Endpoint::listen(sink); }
};

class JmsPublisher final : public Publisher, public Endpoint {
 public:
  using Endpoint::Endpoint;

  bool publish(Bytes message, Duration /*patience*/) override {
    send(message);
    return true;
  }

  bool flush(Duration /*patience*/) override {
    check_connection();
    return true;
  }
};

class JmsTransport final : public Transport {
 public:
  explicit JmsTransport(const Session& session)
      : options_(session.options), configuration_(jms::configure(options_, session.workload)) {
    for (const auto* name :
         {"destination", "persistent", "durable_subscription", "message_ids", "timestamps"}) {
      in_force_[name] = configuration_.values.at(name);
    }
    in_force_["jvm_flags"] = fmt::to_string(fmt::join(configuration_.jvm_flags, " "));
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    return open<JmsSubscriber>(topic, names_.for_subscriber(topic),
                               options_.listener() ? Endpoint::Role::listener : Endpoint::Role::consumer);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    return open<JmsPublisher>(topic, names_.for_publisher(topic), Endpoint::Role::producer);
  }

  Properties describe() const override { return in_force_; }

 private:
  template <typename Opened>
  std::unique_ptr<Opened> open(const Topic& topic, const std::string& connection, Endpoint::Role role) {
    auto configuration = configuration_;
    auto& values = configuration.values;
    values["connection"] = identity_ + connection;
    values["acknowledge"] = jms::acknowledgement(topic.workload);
    values["name"] =
        options_.has("queue") ? queue_name(options_, topic) : options_.text("topic_prefix") + topic.name;
    if (options_.has("client_id") || values["durable_subscription"] == "true") {
      // A broker lets in only one connection with each id.
      values["client_id"] =
          fmt::format("{}-{:08x}", options_.text("client_id", "mwbench"), std::random_device()());
    }
    auto opened = std::make_unique<Opened>(configuration, role, topic.workload.max_size);
    describe_stream(in_force_, topic, {{"acknowledge", values["acknowledge"]}});
    in_force_.merge(opened->describe());
    return opened;
  }

  Options options_;
  /// For all streams at once, since the JVM and the connection factory are theirs in common.
  Configuration configuration_;
  /// Keeps its connections apart from those of any other transport in the JVM.
  std::string identity_ = unique_name("");
  ConnectionNames names_;
  Properties in_force_;
};

Traits assess(const Options& options, const Workload& workload) {
  jms::jvm_library();
  const auto configuration = jms::configure(options, workload);
  // Only tuned ActiveMQ calls a listener from the thread that reads the socket.
  const bool direct = options.listener() && options.text("provider") == "activemq" && options.tuned();
  Traits traits{.guarantee = workload.delivery,
                .crosses_threads = !direct,
                .priming = options.flag("persistent") ? persistent_priming : jvm_priming(options)};
  if (configuration.values.at("destination") == "queue" && workload.subscribers > 1) {
    traits.unsupported = "a queue gives each message to only one subscriber";
  }
  if (workload.max_size > largest_message) traits.unsupported = "jms takes at most 512 MiB a message";
  return traits;
}

std::optional<BrokerRecipe> private_broker(const Options& options) {
  if (options.text("provider") == "other") return std::nullopt;
  if (options.text("provider") == "openmq") return jms::openmq_broker(options);
  return jms::activemq_broker(options);
}

}  // namespace

Adapter jms() {
  return {
      .name = "jms",
      .summary = "A JMS provider's own Java client, in a JVM inside each worker",
      .library = "JMS through JNI",
      .options =
          {{.name = "provider",
            .kind = OptionKind::choice,
            .help = "Whose client, and whose broker unless url is given; other needs class_path and factory",
            .fallback = "activemq",
            .choices = {"activemq", "openmq", "other"}},
           {"class_path", OptionKind::text, "The client's jars, as A.jar:FOLDER/*; otherwise the provider's"},
           {"factory", OptionKind::text, "Class of the ConnectionFactory; otherwise the provider's"},
           {"url", OptionKind::url,
            "Your own broker, in the provider's syntax; otherwise a private one starts"},
           {"user", OptionKind::text, "User name, if url has none"},
           {"password_env", OptionKind::text, "Environment variable that holds the password"},
           {"settings", OptionKind::file, "Properties file for the factory, and for the JVM as system.NAME"},
           {.name = "destination",
            .kind = OptionKind::choice,
            .help = "topic unless queue is given",
            .choices = {"topic", "queue"}},
           {"persistent", OptionKind::boolean, "The broker stores each message before a send returns",
            "false"},
           {.name = "prefetch",
            .kind = OptionKind::integer,
            .help = "Messages a subscriber lets in ahead; tuned: 32 MiB of them, from 4 to 1000",
            .min = 1,
            .max = 32'766},
           {"topic_prefix", OptionKind::text, "Start of each destination's name"},
           {"queue", OptionKind::text, "Send to this queue, which must be empty and is left in place"},
           {"client_id", OptionKind::text, "Start of each connection's client id"},
           {"jvm_flags", OptionKind::text, "More flags for each worker's JVM, separated by spaces"},
           jit_option(),
           dispatch_option()},
      .assess = assess,
      .open = open_as<JmsTransport>,
      .broker = private_broker,
      .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
