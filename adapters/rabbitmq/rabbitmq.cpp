#include <fmt/format.h>

#include "broker_common/connection_pool.hpp"
#include "broker_common/tls.hpp"
#include "mwbench/adapter.hpp"
#include "mwbench/queue_name.hpp"
#include "mwbench/stream_settings.hpp"
#include "publisher.hpp"
#include "server.hpp"
#include "subscriber.hpp"

namespace mwbench::rabbit {
namespace {

constexpr Window default_window{.messages = 1000, .bytes = 8 << 20};
constexpr std::int64_t tuned_prefetch = 1000;
/// The broker keeps a message until it is acknowledged, so large ones are not saved up.
constexpr Window tuned_ack_batch{.messages = 250, .bytes = 1 << 20};
/// AMQP allows names of 255 bytes, and the run adds its own part.
constexpr std::size_t longest_name = 128;

Settings settings_from(const Options& options, const Workload& workload) {
  const bool reliable = workload.delivery == Delivery::reliable;
  Settings settings{.address = address_from(options),
                    .max_size = workload.max_size,
                    .confirms = options.flag("confirms", reliable || options.has("window")),
                    .window = Window::from(options, default_window),
                    .get = options.text("read") == "get",
                    .acknowledge = reliable || options.has("prefetch")};
  settings.cork = options.tuned() && workload.flood && !settings.window.synchronous();
  if (settings.acknowledge && !settings.get) {
    settings.prefetch =
        static_cast<std::uint16_t>(options.number("prefetch", options.tuned() ? tuned_prefetch : 0));
  }
  if (options.tuned()) settings.ack_batch = tuned_ack_batch;
  if (settings.prefetch > 0) {
    // Well before the limit, so that the broker need not wait for the acknowledgement.
    settings.ack_batch.messages =
        std::clamp<std::size_t>(settings.prefetch / 4, 1, settings.ack_batch.messages);
  }
  return settings;
}

/// Each endpoint of a stream has its own connection, since rabbitmq-c's are not for two threads.
class RabbitTransport final : public Transport {
 public:
  explicit RabbitTransport(const Session& session) : options_(session.options), workload_(session.workload) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    return open<RabbitSubscriber>(topic, names_.for_subscriber(topic));
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    return open<RabbitPublisher>(topic, names_.for_publisher(topic));
  }

  Properties describe() const override { return in_force_; }

 private:
  template <typename Endpoint>
  std::unique_ptr<Endpoint> open(const Topic& topic, const std::string& line_name) {
    auto settings = settings_from(options_, topic.workload);
    // The cork holds back the messages of every stream.
    settings.cork = settings.cork && workload_.flood;
    const auto line = lines_.get(
        line_name, [&] { return std::make_shared<Line>(settings.address, workload_.streams > 1); });
    in_force_.insert({{"broker_version", line->connection.broker_version()},
                      {"cork", settings.cork ? "true" : "false"},
                      {"read", options_.text("read")},
                      {"exchange", options_.has("queue") ? "default" : "fanout"},
                      {"tls", settings.address.tls ? "true" : "false"}});
    describe_stream(in_force_, topic,
                    {{"confirms", settings.confirms ? "true" : "false"},
                     {"window", settings.confirms ? settings.window.describe() : "none"},
                     {"prefetch", settings.prefetch > 0 ? std::to_string(settings.prefetch) : "none"},
                     {"ack_every", settings.acknowledge ? settings.ack_batch.describe() : "none"}});
    return std::make_unique<Endpoint>(settings, route_for(topic), line);
  }

  Route route_for(const Topic& topic) const {
    if (!options_.has("queue")) return {.exchange = options_.text("topic_prefix") + topic.name};
    return {.queue = queue_name(options_, topic)};
  }

  Options options_;
  Workload workload_;
  ConnectionNames names_;
  ConnectionPool<Line> lines_;
  Properties in_force_;
};

std::string obstacle(const Options& options, const Workload& workload) {
  if (options.has("queue") && workload.subscribers > 1) {
    return "a queue gives each message to one subscriber; leave queue= out to have one for each";
  }
  if (!options.has("url") && workload.max_size > rabbitmq_max_message_size) {
    return fmt::format("the private RabbitMQ takes messages of up to {} MiB",
                       rabbitmq_max_message_size >> 20);
  }
  return {};
}

Traits assess(const Options& options, const Workload& workload) {
  const auto settings = settings_from(options, workload);
  check_tls_files(settings.address);
  if (options.has("window") && !settings.confirms) throw UsageError("window counts confirms, which are off");
  if (options.has("prefetch") && settings.get) throw UsageError("prefetch has no effect with read=get");
  for (const std::string name : {"queue", "topic_prefix"}) {
    if (options.text(name).size() > longest_name) {
      throw UsageError(fmt::format("{} can be at most {} bytes long", name, longest_name));
    }
  }
  return {
      .unsupported = obstacle(options, workload),
      .guarantee = settings.confirms && settings.acknowledge ? Delivery::reliable : Delivery::best_effort};
}

}  // namespace
}  // namespace mwbench::rabbit

namespace mwbench::adapters {

Adapter rabbitmq() {
  return {
      .name = "rabbitmq",
      .summary = "AMQP 0-9-1 through RabbitMQ",
      .library = std::string("rabbitmq-c ") + amqp_version(),
      .options = with_address_options(
          "amqp://USER:PASSWORD@HOST:5672/VHOST or amqps://HOST:5671",
          {{"confirms", OptionKind::boolean, "Publisher confirms; on when reliable"},
           {.name = "window",
            .kind = OptionKind::integer,
            .help =
                "Most messages awaiting confirmation; 1 waits for each. Otherwise 1000, or 8 MiB if fewer",
            .min = 1},
           {.name = "prefetch",
            .kind = OptionKind::integer,
            .help =
                "Most messages that a subscriber has not acknowledged, or 0 for no limit; 1000 when tuned",
            .max = UINT16_MAX},
           {"read",
            OptionKind::choice,
            "consume: the broker pushes; get: ask for each message with basic.get",
            "consume",
            {"consume", "get"}},
           {"queue", OptionKind::text,
            "Send straight to this queue, which must be empty and unused if it exists"},
           {"topic_prefix", OptionKind::text, "Start of the name of each exchange and queue", "mwbench."}}),
      .assess = rabbit::assess,
      .open = open_as<rabbit::RabbitTransport>,
      .broker = [](const Options& options) { return std::optional(rabbitmq_server(false, options.tuned())); },
      .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
