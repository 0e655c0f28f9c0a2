#include "publisher.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "mwbench/socket.hpp"

namespace mwbench::rabbit {
namespace {

/// Before and after a frame's payload.
constexpr std::size_t frame_overhead = 8;
/// Bounds a message's method and header frames, and the TLS records around them.
constexpr std::size_t head_allowance = 512;

amqp_bytes_t body_of(Bytes bytes) { return {bytes.size(), const_cast<std::byte*>(bytes.data())}; }

}  // namespace

RabbitPublisher::RabbitPublisher(Settings settings, Route route, std::shared_ptr<Line> line)
    : settings_(std::move(settings)),
      route_(std::move(route)),
      channel_(std::move(line), [this](const amqp_frame_t& frame) { return take(frame); }) {
  const std::scoped_lock turn(channel_.turns());
  largest_fragment_ = static_cast<std::size_t>(amqp_get_frame_max(channel_.state())) - frame_overhead;
  if (settings_.confirms) {
    amqp_confirm_select(channel_.state(), channel_.number());
    channel_.check_reply("turn publisher confirms on");
  }
  if (settings_.cork) set_socket_option(channel_.connection().socket(), IPPROTO_TCP, TCP_CORK, 1);
}

bool RabbitPublisher::publish(Bytes message, Duration patience) {
  const std::scoped_lock turn(channel_.turns());
  if (!awaiting_own_) {
    if (!wait_for_fewer_than(settings_.window.capacity(message.size()), patience)) return false;
    if (!write(message, patience)) return false;
    ++published_;
    // After the write, so that it does not delay the message.
    if (!settings_.cork) read_frames(0ns);
  }
  awaiting_own_ = settings_.window.synchronous() && !wait_for_fewer_than(1, patience);
  return !awaiting_own_;
}

bool RabbitPublisher::flush(Duration patience) {
  const std::scoped_lock turn(channel_.turns());
  push();
  read_frames(0ns);
  return wait_for_fewer_than(1, patience);
}

bool RabbitPublisher::write(Bytes message, Duration patience) {
  if (!written_) {
    const auto needed = head_allowance + message.size();
    if (!wait_for_room(std::min(needed, largest_fragment_), patience)) return false;
    // Not for longer ones: rabbitmq-c 0.11 leaves a last frame that is full in the socket for 200 ms.
    if (needed <= std::min(channel_.room(), largest_fragment_)) {
      channel_.room() -= needed;
      channel_.connection().check_status(amqp_basic_publish(channel_.state(), channel_.number(),
                                                            bytes_of(route_.exchange), bytes_of(route_.queue),
                                                            0, 0, nullptr, body_of(message)));
      return true;
    }
    write_head(message.size());
    written_ = 0;
  }
  while (*written_ < message.size()) {
    const auto wanted = std::min(message.size() - *written_, largest_fragment_);
    if (!wait_for_room(wanted, patience)) return false;
    const auto fragment = message.subspan(*written_, std::min(wanted, channel_.room()));
    write_fragment(fragment);
    *written_ += fragment.size();
    // AMQP lets the frames of other channels come between those of a message.
    if (*written_ < message.size()) channel_.turns().make_way();
  }
  written_.reset();
  return true;
}

void RabbitPublisher::write_head(std::size_t size) {
  amqp_basic_publish_t method{.exchange = bytes_of(route_.exchange), .routing_key = bytes_of(route_.queue)};
  channel_.connection().check_status(
      amqp_send_method(channel_.state(), channel_.number(), AMQP_BASIC_PUBLISH_METHOD, &method));
  amqp_basic_properties_t none{};
  const amqp_frame_t header{
      .frame_type = AMQP_FRAME_HEADER,
      .channel = channel_.number(),
      .payload = {.properties = {.class_id = AMQP_BASIC_CLASS, .body_size = size, .decoded = &none}}};
  channel_.connection().check_status(amqp_send_frame(channel_.state(), &header));
  channel_.room() -= std::min(channel_.room(), head_allowance);
}

void RabbitPublisher::write_fragment(Bytes fragment) {
  const amqp_frame_t body{.frame_type = AMQP_FRAME_BODY,
                          .channel = channel_.number(),
                          .payload = {.body_fragment = body_of(fragment)}};
  channel_.connection().check_status(amqp_send_frame(channel_.state(), &body));
  channel_.room() -= fragment.size();
}

/// With a small socket buffer there may be less room than `bytes` even on success.
bool RabbitPublisher::wait_for_room(std::size_t bytes, Duration patience) {
  if (channel_.room() >= bytes) return true;
  while (true) {
    const int events = channel_.await_socket(patience);
    if (events == 0) return false;
    if (events == POLLOUT) break;
    // Another stream may write meanwhile, so the socket is asked again.
    read_frames(0ns);
  }
  // Linux calls a socket writable while a third of its buffer is free.
  channel_.room() =
      static_cast<std::size_t>(socket_option(channel_.connection().socket(), SOL_SOCKET, SO_SNDBUF)) / 4;
  return true;
}

bool RabbitPublisher::wait_for_fewer_than(std::size_t unconfirmed, Duration patience) {
  while (settings_.confirms && published_ - confirmed_up_to_ >= unconfirmed) {
    push();
    if (!read_frames(patience)) return false;
  }
  return true;
}

/// Reads all that the broker has sent, waiting `patience` for the first. False if it confirmed nothing.
bool RabbitPublisher::read_frames(Duration patience) {
  bool any = false;
  while (channel_.await_news(any ? 0ns : patience)) any = true;
  return any;
}

bool RabbitPublisher::take(const amqp_frame_t& frame) {
  if (!is_method(frame, AMQP_BASIC_ACK_METHOD)) return false;
  const auto& ack = fields_of<amqp_basic_ack_t>(frame.payload.method);
  if (ack.multiple != 0 || ack.delivery_tag == confirmed_up_to_ + 1) {
    confirmed_up_to_ = std::max(confirmed_up_to_, ack.delivery_tag);
  } else {
    confirmed_early_.insert(ack.delivery_tag);
  }
  while (!confirmed_early_.empty() && *confirmed_early_.begin() <= confirmed_up_to_ + 1) {
    confirmed_up_to_ = std::max(confirmed_up_to_, confirmed_early_.extract(confirmed_early_.begin()).value());
  }
  return true;
}

/// Setting TCP_NODELAY sends what the cork holds, and leaves the cork in.
void RabbitPublisher::push() {
  if (settings_.cork) set_socket_option(channel_.connection().socket(), IPPROTO_TCP, TCP_NODELAY, 1);
}

}  // namespace mwbench::rabbit
