#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>

#include <array>
#include <cstring>
#include <list>

#include "frame_reader.hpp"
#include "mwbench/adapter.hpp"

namespace mwbench::adapters {
namespace {

/// Up to here, copying a message behind its length is quicker than a gathering send.
constexpr std::size_t largest_copied = 1024;

/// Empty until it is connected. Replies go back over the connection that brought the message, where
/// they carry its acknowledgement; on one of their own, each message would cost an extra packet.
using Connection = std::optional<TimedSocket>;

struct Listener {
  TimedSocket accept() const {
    return TimedSocket(Descriptor(checked(accept4(socket.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")));
  }

  Descriptor socket;
  std::string address;
};

class TcpSubscriber final : public Subscriber {
 public:
  /// `listener` is empty for replies, whose connection this process makes.
  TcpSubscriber(Connection& connection, Listener listener, std::size_t max_size)
      : listener_(std::move(listener)), connection_(connection), frames_(max_size) {}

  std::string address() const override { return listener_.address; }

  bool receive(Sink& sink, Duration patience) override {
    if (!connection_) {
      if (wait_for_events(listener_.socket.get(), POLLIN, patience) == 0) return false;
      connection_ = listener_.accept();
    }
    return frames_.receive(*connection_, sink, patience);
  }

 private:
  Listener listener_;
  Connection& connection_;
  FrameReader frames_;
};

/// Reads a connection from each publisher, which costs one more system call than reading only one.
class FanInSubscriber final : public Subscriber {
 public:
  FanInSubscriber(Listener listener, const Topic& topic)
      : listener_(std::move(listener)),
        max_size_(topic.workload.max_size),
        epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "make an epoll instance")),
        events_(topic.publishers + 1) {
    watch(listener_.socket.get(), nullptr);
  }

  std::string address() const override { return listener_.address; }

  bool receive(Sink& sink, Duration patience) override {
    bool delivered = false;
    for (const auto& event : wait(patience)) {
      if (auto* source = static_cast<Source*>(event.data.ptr)) {
        delivered |= source->deliver_those_at_hand(sink);
      } else {
        auto& added = sources_.emplace_back(Source{listener_.accept(), FrameReader(max_size_)});
        watch(added.socket.get(), &added);
      }
    }
    return delivered;
  }

 private:
  struct Source {
    /// Leaves no whole message in the buffer, where epoll would not see it.
    bool deliver_those_at_hand(Sink& sink) {
      if (!frames.receive(socket, sink, 0ns)) return false;
      while (frames.holds_a_message()) frames.receive(socket, sink, 0ns);
      return true;
    }

    TimedSocket socket;
    FrameReader frames;
  };

  void watch(int socket, Source* source) {
    epoll_event event{.events = EPOLLIN, .data = {.ptr = source}};
    checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket, &event), "watch a socket");
  }

  std::span<const epoll_event> wait(Duration patience) {
    const auto limit = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(patience).count());
    const int ready = epoll_wait(epoll_.get(), events_.data(), static_cast<int>(events_.size()), limit);
    if (ready < 0 && errno == EINTR) return {};
    return std::span(events_).first(checked(ready, "wait for a message"));
  }

  Listener listener_;
  std::size_t max_size_;
  Descriptor epoll_;
  std::vector<epoll_event> events_;
  std::list<Source> sources_;
};

class TcpPublisher final : public Publisher {
 public:
  explicit TcpPublisher(std::vector<Connection*> connections) : connections_(std::move(connections)) {}

  bool publish(Bytes message, Duration patience) override {
    const auto length = static_cast<Length>(message.size());
    const auto copied = std::min(message.size(), largest_copied);
    std::memcpy(head_.data(), &length, sizeof length);
    std::memcpy(head_.data() + sizeof length, message.data(), copied);
    const Bytes head(head_.data(), sizeof length + copied);

    for (; next_ < connections_.size(); ++next_, written_ = 0) {
      while (written_ < sizeof length + length) {
        const auto size = write_some(head, message.subspan(copied), patience);
        if (!size) return false;
        written_ += *size;
      }
    }
    next_ = 0;
    return true;
  }

 private:
  std::optional<std::size_t> write_some(Bytes head, Bytes rest, Duration patience) {
    auto& socket = **connections_[next_];
    if (written_ >= head.size()) return socket.send(rest.subspan(written_ - head.size()), patience);
    head = head.subspan(written_);
    if (rest.empty()) return socket.send(head, patience);
    std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},
                                {const_cast<std::byte*>(rest.data()), rest.size()}}};
    return socket.send(msghdr{.msg_iov = parts.data(), .msg_iovlen = parts.size()}, patience);
  }

  std::vector<Connection*> connections_;
  std::array<std::byte, sizeof(Length) + largest_copied> head_{};
  /// How far the message in hand has got: to which connection, and how many bytes into it.
  std::size_t next_ = 0;
  std::size_t written_ = 0;
};

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(const Session& session)
      : host_(session.network.address),
        no_delay_(session.options.flag("no_delay", session.options.tuned())),
        streams_(session.workload.streams) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    auto& stream = streams_.at(topic.stream);
    const auto max_size = topic.workload.max_size;
    if (topic.carries_replies()) {
      return std::make_unique<TcpSubscriber>(stream.connected[stream.replies++], Listener(), max_size);
    }
    if (topic.publishers > 1) return std::make_unique<FanInSubscriber>(listen(), topic);
    return std::make_unique<TcpSubscriber>(stream.accepted, listen(), max_size);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    auto& stream = streams_.at(topic.stream);
    if (topic.carries_replies()) return std::make_unique<TcpPublisher>(std::vector{&stream.accepted});
    std::vector<Connection*> connections;
    for (const auto& address : addresses) {
      auto& connection = stream.connected[connections.size()] = connect_to_subscriber(address, SOCK_STREAM);
      set_no_delay(connection->get());
      connections.push_back(&connection);
    }
    return std::make_unique<TcpPublisher>(connections);
  }

  Properties describe() const override {
    Properties description{{"no_delay", no_delay_ ? "true" : "false"}};
    if (streams_.size() > 1) description["connections"] = "one for each stream";
    return description;
  }

 private:
  /// Streams that shared a connection would need a thread to sort their messages, which is a middleware's
  /// work and no floor.
  struct Stream {
    Connection accepted;
    /// By subscriber.
    std::map<std::size_t, Connection> connected;
    std::size_t replies = 0;
  };

  void set_no_delay(int socket) const {
    set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, no_delay_ ? 1 : 0);
  }

  Listener listen() const {
    auto socket = bind_socket(host_, SOCK_STREAM);
    // Accepted sockets inherit it.
    set_no_delay(socket.get());
    auto address = subscriber_address(host_, socket.get());
    return {std::move(socket), std::move(address)};
  }

  std::string host_;
  bool no_delay_;
  std::vector<Stream> streams_;
};

}  // namespace

Adapter tcp() {
  return {.name = "tcp",
          .summary = "Baseline: one connection a subscriber, with a length before each message",
          .options = {{"no_delay", OptionKind::boolean, "TCP_NODELAY; on when tuned"}},
          .assess = [](const Options&, const Workload&) { return Traits{}; },
          .open = open_as<TcpTransport>,
          .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
