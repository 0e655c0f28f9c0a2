#include "../socket_common/timed_socket.hpp"
#include "mwbench/adapter.hpp"

namespace mwbench::adapters {
namespace {

constexpr std::size_t largest_datagram = 65'507;

std::int64_t receive_buffer(const Options& options) {
  return options.number("receive_buffer", options.tuned() ? 4 << 20 : 0);
}

class UdpSubscriber final : public Subscriber {
 public:
  // One spare byte shows a datagram that is too long for what it is.
  UdpSubscriber(Descriptor socket, const std::string& host, std::size_t max_size)
      : socket_(std::move(socket)),
        address_(subscriber_address(host, socket_.get())),
        buffer_(max_size + 1) {}

  std::string address() const override { return address_; }

  bool receive(Sink& sink, Duration patience) override {
    const auto size = socket_.receive(buffer_, patience);
    if (size) sink.deliver({buffer_.data(), *size});
    return size.has_value();
  }

 private:
  TimedSocket socket_;
  std::string address_;
  std::vector<std::byte> buffer_;
};

class UdpPublisher final : public Publisher {
 public:
  explicit UdpPublisher(const std::vector<std::string>& addresses) {
    for (const auto& address : addresses) sockets_.push_back(connect_to_subscriber(address, SOCK_DGRAM));
  }

  bool publish(Bytes message, Duration patience) override {
    for (; next_ < sockets_.size(); ++next_) {
      if (!sockets_[next_].send(message, patience)) return false;
    }
    next_ = 0;
    return true;
  }

 private:
  std::vector<TimedSocket> sockets_;
  std::size_t next_ = 0;
};

class UdpTransport final : public Transport {
 public:
  explicit UdpTransport(Session session) : session_(std::move(session)) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    return std::make_unique<UdpSubscriber>(bind_receiver(), session_.network.address,
                                           topic.workload.max_size);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& /*topic*/,
                                            const std::vector<std::string>& addresses) override {
    return std::make_unique<UdpPublisher>(addresses);
  }

  Properties describe() const override {
    return {{"receive_buffer", std::to_string(socket_option(bind_receiver().get(), SOL_SOCKET, SO_RCVBUF))}};
  }

 private:
  Descriptor bind_receiver() const {
    auto socket = bind_socket(session_.network.address, SOCK_DGRAM);
    if (const auto bytes = receive_buffer(session_.options)) {
      set_socket_option(socket.get(), SOL_SOCKET, SO_RCVBUF, static_cast<int>(bytes));
    }
    return socket;
  }

  Session session_;
};

Traits assess(const Options& options, const Workload& workload) {
  return {
      .unsupported = workload.max_size > largest_datagram ? "a UDP datagram holds at most 65507 bytes" : "",
      .guarantee = Delivery::best_effort,
      .receive_buffer = receive_buffer(options)};
}

}  // namespace

Adapter udp() {
  return {.name = "udp",
          .summary = "Baseline: one datagram a message and subscriber; always best-effort",
          .options = {{.name = "receive_buffer",
                       .kind = OptionKind::bytes,
                       .help = "SO_RCVBUF to ask for; 4MiB when tuned, the system's when stock",
                       .min = 1}},
          .assess = assess,
          .open = open_as<UdpTransport>,
          .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
