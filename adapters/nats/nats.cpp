#include <fmt/format.h>

#include <atomic>
#include <future>

#include "broker_common/tls.hpp"
#include "connection.hpp"
#include "flow_control.hpp"
#include "mwbench/adapter.hpp"
#include "server.hpp"

namespace mwbench::nats {
namespace {

constexpr Window default_window{.messages = 16'384, .bytes = 8 << 20};

bool is_reliable(const Workload& workload) { return workload.delivery == Delivery::reliable; }

class PullingSubscriber final : public Subscriber {
 public:
  PullingSubscriber(Connection& connection, const std::string& subject, bool lossless)
      : connection_(connection),
        acknowledger_(connection),
        subscription_(connection.subscribe(subject, lossless)) {}

  bool receive(Sink& sink, Duration patience) override {
    const auto message = connection_.next(subscription_, patience);
    if (!message) return false;
    sink.deliver(payload_of(message));
    acknowledger_.answer_if_asked(message);
    return true;
  }

 private:
  Connection& connection_;
  Acknowledger acknowledger_;
  Subscription subscription_;
};

class ListeningSubscriber final : public Subscriber {
 public:
  ListeningSubscriber(Connection& connection, std::string subject, bool lossless)
      : connection_(connection),
        acknowledger_(connection),
        subject_(std::move(subject)),
        lossless_(lossless) {}

  ~ListeningSubscriber() override {
    closing_ = true;
    subscription_.reset();
    if (ended_.valid()) ended_.wait();
  }

  bool receive(Sink& /*sink*/, Duration /*patience*/) override { return false; }

  void listen(Sink& sink) override {
    sink_ = &sink;
    subscription_ = connection_.subscribe(subject_, lossless_, on_message, this);
    auto ended = end_.get_future();
    if (natsSubscription_SetOnCompleteCB(subscription_.get(), on_end, this) != NATS_OK) {
      throw Failure(connection_.fault());
    }
    ended_ = std::move(ended);
  }

 private:
  static void on_message(natsConnection* /*connection*/, natsSubscription* /*subscription*/,
                         natsMsg* received, void* closure) {
    auto& self = *static_cast<ListeningSubscriber*>(closure);
    const Message message(received);
    self.sink_->deliver(payload_of(message));
    try {
      self.acknowledger_.answer_if_asked(message);
    } catch (const Failure& failure) {
      self.sink_->fail(failure.what());
    }
  }

  /// After the last `on_message`, when the subscription or the connection has ended.
  static void on_end(void* closure) {
    auto& self = *static_cast<ListeningSubscriber*>(closure);
    if (!self.closing_) self.sink_->fail(self.connection_.fault());
    // Moved out first, since this lets the destructor go on.
    std::promise(std::move(self.end_)).set_value();
  }

  Connection& connection_;
  Acknowledger acknowledger_;
  std::string subject_;
  bool lossless_;
  Sink* sink_ = nullptr;
  Subscription subscription_;
  std::atomic<bool> closing_ = false;
  std::promise<void> end_;
  std::future<void> ended_;
};

class NatsPublisher final : public Publisher {
 public:
  NatsPublisher(Connection& connection, std::string subject, const Topic& topic, Window window)
      : connection_(connection), subject_(std::move(subject)) {
    if (is_reliable(topic.workload)) windowed_.emplace(connection, subject_, topic.subscribers, window);
  }

  bool publish(Bytes message, Duration patience) override {
    if (windowed_) return windowed_->send(subject_.c_str(), message, patience);
    connection_.publish(subject_.c_str(), message);
    return true;
  }

  bool flush(Duration patience) override { return connection_.flush(patience); }

 private:
  Connection& connection_;
  std::string subject_;
  std::optional<WindowedSender> windowed_;
};

/// One connection for all endpoints.
class NatsTransport final : public Transport {
 public:
  explicit NatsTransport(const Session& session)
      : options_(session.options),
        workload_(session.workload),
        // Publishers share it, since all their messages wait for the same subscriber.
        window_(
            Window::from(options_, {default_window.messages, default_window.bytes / workload_.publishers})),
        connection_({.address = address_from(options_),
                     .tuned = options_.tuned(),
                     .send_asap = options_.flag("send_asap", options_.tuned() && !workload_.flood)}) {
    if (workload_.max_size > connection_.max_payload()) {
      throw Failure(fmt::format("a message of {} bytes exceeds the broker's max_payload of {}",
                                workload_.max_size, connection_.max_payload()));
    }
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    const bool lossless = is_reliable(topic.workload);
    if (options_.listener())
      return std::make_unique<ListeningSubscriber>(connection_, subject_of(topic), lossless);
    return std::make_unique<PullingSubscriber>(connection_, subject_of(topic), lossless);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    return std::make_unique<NatsPublisher>(connection_, subject_of(topic), topic, window_);
  }

  Properties describe() const override {
    auto settings = connection_.describe();
    settings["window"] = is_reliable(workload_) ? window_.describe() : "none";
    settings["pending_limits"] = is_reliable(workload_) ? "none" : "default";
    return settings;
  }

 private:
  std::string subject_of(const Topic& topic) const { return options_.text("topic_prefix") + topic.name; }

  Options options_;
  Workload workload_;
  Window window_;
  Connection connection_;
};

Traits assess(const Options& options, const Workload& workload) {
  check_tls_files(address_from(options));
  if (const auto prefix = options.text("topic_prefix");
      prefix.find_first_of("*> \t\r\n") != std::string::npos || prefix.starts_with('.') ||
      prefix.find("..") != std::string::npos) {
    throw UsageError(
        "topic_prefix cannot hold spaces, the wildcards * and >, or a dot with nothing before it");
  }
  const bool fits = options.has("url") || workload.max_size <= private_max_payload;
  return {.unsupported = fits ? "" : "the private NATS server takes messages of at most 256 MiB",
          .guarantee = workload.delivery,
          // A callback too has a thread of its own, behind the one that reads the socket.
          .crosses_threads = true};
}

}  // namespace
}  // namespace mwbench::nats

namespace mwbench::adapters {

Adapter nats() {
  return {
      .name = "nats",
      .summary = "Core NATS through nats-server, or through your own",
      .library = std::string("NATS C ") + nats_GetVersion(),
      .options = with_address_options(
          "nats://HOST:4222 or tls://HOST:4222",
          {{"send_asap", OptionKind::boolean, "Write in each publish call; on when tuned, except in a flood"},
           {.name = "window",
            .kind = OptionKind::integer,
            .help = "When reliable, most messages that a subscriber has yet to read. Otherwise 16,384, or "
                    "8 MiB if fewer",
            .min = 1},
           dispatch_option(),
           {"topic_prefix", OptionKind::text, "Start of each subject's name", "mwbench."}}),
      .assess = nats::assess,
      .open = open_as<nats::NatsTransport>,
      .broker =
          [](const Options& options) {
            return std::optional(nats::private_server(options.tuned(), options.has("broker_confined")));
          },
      .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
