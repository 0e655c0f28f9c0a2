#include <fmt/format.h>

#include <map>
#include <thread>

#include "mwbench/adapter.hpp"
#include "outlet.hpp"
#include "sockets.hpp"

namespace mwbench::zeromq {
namespace {

class ZeromqSubscriber final : public Subscriber {
 public:
  ZeromqSubscriber(zmq::socket_t socket, std::string address)
      : socket_(std::move(socket)), address_(std::move(address)) {}

  std::string address() const override { return address_; }

  bool receive(Sink& sink, Duration patience) override {
    zmq::message_t frame;
    // Any frame before the last is a stream's label.
    do {
      if (!socket_.receive(frame, patience)) return false;
    } while (frame.more());
    sink.deliver({frame.data<std::byte>(), frame.size()});
    return true;
  }

 private:
  PatientSocket socket_;
  std::string address_;
};

class ZeromqPublisher final : public Publisher {
 public:
  ZeromqPublisher(Outlet& outlet, std::string label) : outlet_(outlet), label_(std::move(label)) {}

  bool publish(Bytes message, Duration patience) override {
    if (in_hand_.empty()) in_hand_.rebuild(message.data(), message.size());
    return label_.empty() ? outlet_.send(in_hand_, patience)
                          : outlet_.send_labelled(label_, in_hand_, patience);
  }

  bool flush(Duration /*patience*/) override {
    outlet_.check_connections();
    return true;
  }

 private:
  Outlet& outlet_;
  std::string label_;
  /// A message that was refused stays here, so that it is copied only once.
  zmq::message_t in_hand_;
};

/// A socket belongs to one thread, so streams that share one get their messages through a proxy.
struct Distributor {
  std::string public_address;
  std::string inner_address;
  /// Ends when the context shuts down.
  std::jthread proxy;
};

/// Subscribers bind and publishers connect, which serves fan-out and fan-in alike.
class ZeromqTransport final : public Transport {
 public:
  explicit ZeromqTransport(const Session& session)
      : settings_(SocketSettings::from(session.options, session.workload)),
        path_(session.options.text("path")),
        host_(session.network.address),
        several_streams_(session.workload.streams > 1) {}

  ~ZeromqTransport() override {
    outlets_.clear();
    context_.shutdown();
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    auto socket = make_socket(context_, zmq::socket_type::sub, settings_);
    socket.set(zmq::sockopt::subscribe, label_of(topic));
    std::string address;
    if (several_streams_) {
      const auto& distributor = distributor_for(topic);
      socket.connect(distributor.inner_address);
      address = distributor.public_address;
    } else {
      address = bind(socket, topic);
    }
    return std::make_unique<ZeromqSubscriber>(std::move(socket), address);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    const auto route = route_of(topic);
    auto& outlet = outlets_.try_emplace(route, context_, settings_, route).first->second;
    for (const auto& address : addresses) outlet.connect(address);
    return std::make_unique<ZeromqPublisher>(outlet, label_of(topic));
  }

  Properties describe() const override {
    const auto sample = make_socket(context_, zmq::socket_type::xpub, settings_);
    return {{"path", path_},
            {"high_water_mark", std::to_string(sample.get(zmq::sockopt::sndhwm))},
            {"xpub_nodrop", settings_.lossless ? "true" : "false"},
            {"io_threads", std::to_string(context_.get(zmq::ctxopt::io_threads))}};
  }

 private:
  /// What the topics that differ only in their stream have in common.
  std::string route_of(const Topic& topic) const {
    return several_streams_ ? topic.purpose.substr(0, topic.purpose.rfind('_')) : topic.purpose;
  }

  /// Subscriptions match by prefix, so without the stop stream 1 would also get stream 10.
  std::string label_of(const Topic& topic) const {
    return several_streams_ ? fmt::format("{}.", topic.stream) : "";
  }

  std::string bind(zmq::socket_t& socket, const Topic& topic) const {
    // A name that starts with @ has no file, so none is ever left.
    const auto wanted = path_ == "ipc" ? fmt::format("ipc://@{}_{}_{}", topic.name, getpid(), socket.handle())
                                       : fmt::format("tcp://{}:*", host_);
    checked(zmq_bind(socket.handle(), wanted.c_str()), "listen on " + wanted);
    return socket.get(zmq::sockopt::last_endpoint);
  }

  const Distributor& distributor_for(const Topic& topic) {
    const auto route = route_of(topic);
    if (const auto found = distributors_.find(route); found != distributors_.end()) return found->second;
    auto outer = make_socket(context_, zmq::socket_type::xsub, settings_);
    auto inner = make_socket(context_, zmq::socket_type::xpub, settings_);
    Distributor distributor{bind(outer, topic), "inproc://streams/" + route};
    inner.bind(distributor.inner_address);
    distributor.proxy = std::jthread([from = std::move(outer), to = std::move(inner)]() mutable {
      while (zmq_proxy(from.handle(), to.handle(), nullptr) < 0 && errno == EINTR) continue;
    });
    return distributors_[route] = std::move(distributor);
  }

  SocketSettings settings_;
  std::string path_;
  std::string host_;
  bool several_streams_;
  mutable zmq::context_t context_;
  /// By route.
  std::map<std::string, Distributor> distributors_;
  std::map<std::string, Outlet> outlets_;
};

Traits assess(const Options& options, const Workload& workload) {
  const bool unreachable = options.text("path") == "ipc" && workload.several_hosts;
  return {.unsupported = unreachable ? "path=ipc does not reach another host" : "",
          .guarantee = workload.delivery,
          .crosses_threads = true};
}

}  // namespace
}  // namespace mwbench::zeromq

namespace mwbench::adapters {

Adapter zeromq() {
  const auto [major, minor, patch] = zmq::version();
  return {.name = "zeromq",
          .summary = "ZeroMQ publish and subscribe sockets, with no broker",
          .library = fmt::format("ZeroMQ {}.{}.{}", major, minor, patch),
          .options = {{"path", OptionKind::choice, "TCP, or a Unix socket", "tcp", {"tcp", "ipc"}},
                      {.name = "high_water_mark",
                       .kind = OptionKind::integer,
                       .help = "Most messages queued at each end of a connection; when tuned, about 8 MiB",
                       .min = 1}},
          .assess = zeromq::assess,
          .open = open_as<zeromq::ZeromqTransport>,
          .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
