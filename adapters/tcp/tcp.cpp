#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <cstring>
#include <list>

#include "../socket_common/timed_socket.hpp"
#include "mwbench/adapter.hpp"

namespace mwbench::adapters {
namespace {

/// Precedes each message on the stream.
using Length = std::uint32_t;
/// Up to here, copying a message behind its length is quicker than a gathering send.
constexpr std::size_t largest_copied = 1024;
constexpr std::size_t read_ahead = 64 << 10;

/// Empty until it is connected. Replies go back over the connection that brought the message, where
/// they carry its acknowledgement; on one of their own, each message would cost an extra packet.
using Stream = std::optional<TimedSocket>;

class TcpSubscriber final : public Subscriber {
 public:
  /// `listener` is empty for replies, whose stream this process connects.
  TcpSubscriber(Stream& stream, Descriptor listener, std::size_t max_size)
      : listener_(std::move(listener)),
        stream_(stream),
        max_size_(max_size),
        buffer_(sizeof(Length) + max_size + read_ahead) {}

  std::string address() const override {
    return listener_ ? std::to_string(local_port(listener_.get())) : "";
  }

  bool receive(Sink& sink, Duration patience) override {
    if (!stream_) {
      if (wait_for_events(listener_.get(), POLLIN, patience) == 0) return false;
      stream_.emplace(
          Descriptor(checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")));
    }
    while (end_ - begin_ < frame_size()) {
      if (!read_more(patience)) return false;
    }
    const auto frame = std::span(buffer_).subspan(begin_, frame_size());
    begin_ += frame.size();
    sink.deliver(frame.subspan(sizeof(Length)));
    return true;
  }

 private:
  /// Of the next frame, or of its length field while that is incomplete.
  std::size_t frame_size() const {
    Length length = 0;
    if (end_ - begin_ >= sizeof length) std::memcpy(&length, &buffer_[begin_], sizeof length);
    if (length > max_size_) throw Failure("the stream holds a message longer than any that was sent");
    return sizeof length + length;
  }

  bool read_more(Duration patience) {
    if (begin_ > 0) {
      std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
      end_ -= std::exchange(begin_, 0);
    }
    // Reading little past this frame keeps the move above short.
    const auto wanted = std::min(buffer_.size(), frame_size() + read_ahead) - end_;
    const auto size = stream_->receive(std::span(buffer_).subspan(end_, wanted), patience);
    if (size == 0) throw Failure("the other end closed the connection");
    end_ += size.value_or(0);
    return size.has_value();
  }

  Descriptor listener_;
  Stream& stream_;
  std::size_t max_size_;
  std::vector<std::byte> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

class TcpPublisher final : public Publisher {
 public:
  explicit TcpPublisher(std::vector<Stream*> streams) : streams_(std::move(streams)) {}

  bool publish(Bytes message, Duration patience) override {
    const auto length = static_cast<Length>(message.size());
    const auto copied = std::min(message.size(), largest_copied);
    std::memcpy(head_.data(), &length, sizeof length);
    std::memcpy(head_.data() + sizeof length, message.data(), copied);
    const Bytes head(head_.data(), sizeof length + copied);

    for (; next_ < streams_.size(); ++next_, written_ = 0) {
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
    auto& stream = **streams_[next_];
    if (written_ >= head.size()) return stream.send(rest.subspan(written_ - head.size()), patience);
    head = head.subspan(written_);
    if (rest.empty()) return stream.send(head, patience);
    std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},
                                {const_cast<std::byte*>(rest.data()), rest.size()}}};
    return stream.send(msghdr{.msg_iov = parts.data(), .msg_iovlen = parts.size()}, patience);
  }

  std::vector<Stream*> streams_;
  std::array<std::byte, sizeof(Length) + largest_copied> head_{};
  /// How far the message in hand has got: to which stream, and how many bytes into it.
  std::size_t next_ = 0;
  std::size_t written_ = 0;
};

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(const Session& session)
      : max_size_(session.workload.max_size),
        no_delay_(session.options.flag("no_delay", session.options.tuned())) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    if (is_reply(topic))
      return std::make_unique<TcpSubscriber>(connected_[replies_++], Descriptor(), max_size_);
    auto listener = bind_loopback(SOCK_STREAM);
    // The accepted socket inherits it.
    set_no_delay(listener.get());
    return std::make_unique<TcpSubscriber>(accepted_.emplace_back(), std::move(listener), max_size_);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    if (is_reply(topic)) return std::make_unique<TcpPublisher>(std::vector{&accepted_.back()});
    std::vector<Stream*> streams;
    for (const auto& address : addresses) {
      auto& stream = connected_[streams.size()] = connect_to_subscriber(address, SOCK_STREAM);
      set_no_delay(stream->get());
      streams.push_back(&stream);
    }
    return std::make_unique<TcpPublisher>(streams);
  }

  Properties describe() const override { return {{"no_delay", no_delay_ ? "true" : "false"}}; }

 private:
  static bool is_reply(const Topic& topic) { return topic.purpose.starts_with("reply"); }
  void set_no_delay(int socket) const {
    set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, no_delay_ ? 1 : 0);
  }

  std::size_t max_size_;
  bool no_delay_;
  std::list<Stream> accepted_;
  /// By subscriber.
  std::map<std::size_t, Stream> connected_;
  std::size_t replies_ = 0;
};

}  // namespace

Adapter tcp() {
  return {.name = "tcp",
          .summary = "Baseline: one connection a subscriber, with a length before each message",
          .options = {{"no_delay", OptionKind::boolean, "TCP_NODELAY; on when tuned"}},
          .assess = [](const Options&, const Workload&) { return Traits{}; },
          .open = open_as<TcpTransport>};
}

}  // namespace mwbench::adapters
