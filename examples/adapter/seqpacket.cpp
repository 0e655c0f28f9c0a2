// A whole adapter, over Unix sequenced-packet sockets. docs/adding-an-adapter.md walks through it.

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

#include "mwbench/adapter.hpp"
#include "mwbench/socket.hpp"

namespace mwbench::adapters {
namespace {

constexpr std::size_t largest_message = 64 << 10;

Descriptor make_socket() {
  return Descriptor(checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "make a socket"));
}

/// Calls bind or connect with an abstract name, which leaves no file behind.
template <typename Call>
int with_address(Call call, const Descriptor& socket, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

class SeqpacketSubscriber final : public Subscriber {
 public:
  explicit SeqpacketSubscriber(std::string name) : name_(std::move(name)) {
    checked(with_address(bind, listener_, name_), "bind");
    checked(::listen(listener_.get(), 1), "listen");
  }

  std::string address() const override { return name_; }

  bool receive(Sink& sink, Duration patience) override {
    if (!stream_) {
      if (wait_for_events(listener_.get(), POLLIN, patience) == 0) return false;
      stream_ = Descriptor(checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
    }
    if (wait_for_events(stream_.get(), POLLIN, patience) == 0) return false;
    const auto size = checked(recv(stream_.get(), buffer_.data(), buffer_.size(), 0), "receive");
    if (size == 0) throw Failure("the publisher closed the connection");
    sink.deliver({buffer_.data(), static_cast<std::size_t>(size)});
    return true;
  }

 private:
  std::string name_;
  Descriptor listener_ = make_socket();
  Descriptor stream_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(largest_message);
};

class SeqpacketPublisher final : public Publisher {
 public:
  explicit SeqpacketPublisher(const std::vector<std::string>& addresses) {
    for (const auto& name : addresses)
      checked(with_address(connect, streams_.emplace_back(make_socket()), name), "connect");
  }

  bool publish(Bytes message, Duration patience) override {
    // After a refusal the same message comes again, so go on with the subscriber that was full.
    for (; next_ < streams_.size(); ++next_) {
      const int stream = streams_[next_].get();
      while (send(stream, message.data(), message.size(), MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
        if (errno != EAGAIN) fail_with_errno("send");
        if (wait_for_events(stream, POLLOUT, patience) == 0) return false;
      }
    }
    next_ = 0;
    return true;
  }

 private:
  std::vector<Descriptor> streams_;
  std::size_t next_ = 0;
};

class SeqpacketTransport final : public Transport {
 public:
  explicit SeqpacketTransport(const Session& /*session*/) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    static int opened = 0;
    return std::make_unique<SeqpacketSubscriber>(topic.name + "/" + std::to_string(getpid()) + "/" +
                                                 std::to_string(++opened));
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& /*topic*/,
                                            const std::vector<std::string>& addresses) override {
    return std::make_unique<SeqpacketPublisher>(addresses);
  }

  Properties describe() const override {
    return {{"send_buffer", std::to_string(socket_option(make_socket().get(), SOL_SOCKET, SO_SNDBUF))}};
  }
};

Traits assess(const Options& /*options*/, const Workload& workload) {
  return {.unsupported = workload.max_size > largest_message ? "a packet holds at most 64 KiB" : ""};
}

}  // namespace

Adapter seqpacket() {
  return {.name = "seqpacket",
          .summary = "Unix sequenced-packet sockets",
          .assess = assess,
          .open = open_as<SeqpacketTransport>};
}

}  // namespace mwbench::adapters
