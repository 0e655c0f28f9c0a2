#include "subscriber.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "broker_common/unique_name.hpp"

namespace mwbench::rabbit {
namespace {

/// Looking with basic.get is a round trip to the broker, even for a caller with no patience.
constexpr Duration answer_patience = 100ms;

constexpr std::uint64_t every_delivery = 0;
constexpr amqp_boolean_t no = 0;
constexpr amqp_boolean_t yes = 1;

}  // namespace

RabbitSubscriber::RabbitSubscriber(Settings settings, const Route& route, std::shared_ptr<Line> line)
    : settings_(std::move(settings)),
      queue_(route.queue.empty() ? unique_name(route.exchange + ".") : route.queue),
      channel_(std::move(line), [this](const amqp_frame_t& frame) { return take(frame); }) {
  const std::scoped_lock turn(channel_.turns());
  // Touches the pages now, off the timed path.
  arrivals_.next().copy.resize(settings_.max_size);

  borrowed_ = !route.queue.empty() && borrow_queue();
  if (!borrowed_) declare_queue();
  if (!route.exchange.empty()) bind_to_own_exchange(route.exchange);
  if (!settings_.get) consume();
}

RabbitSubscriber::~RabbitSubscriber() {
  if (!borrowed_) return;
  try {
    const std::scoped_lock turn(channel_.turns());
    // The broker would requeue these when the channel closes: after basic.get or from a quorum queue,
    // perhaps only after the purge.
    channel_.connection().check_status(
        amqp_basic_ack(channel_.state(), channel_.number(), every_delivery, /*multiple=*/yes));
    channel_.connection().replace_channel(channel_.number());
    amqp_queue_purge(channel_.state(), channel_.number(), bytes_of(queue_));
    channel_.check_reply("empty the queue " + queue_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "messages may be left in the queue %s: %s\n", queue_.c_str(), error.what());
  }
}

void RabbitSubscriber::declare_queue() {
  amqp_queue_declare(channel_.state(), channel_.number(), bytes_of(queue_), /*passive=*/no, /*durable=*/no,
                     /*exclusive=*/yes, /*auto_delete=*/no, amqp_empty_table);
  channel_.check_reply("declare the queue " + queue_);
}

void RabbitSubscriber::bind_to_own_exchange(const std::string& exchange) {
  amqp_exchange_declare(channel_.state(), channel_.number(), bytes_of(exchange), bytes_of("fanout"),
                        /*passive=*/no,
                        /*durable=*/no, /*auto_delete=*/yes, /*internal=*/no, amqp_empty_table);
  channel_.check_reply("declare the exchange " + exchange);
  try {
    amqp_queue_bind(channel_.state(), channel_.number(), bytes_of(queue_), bytes_of(exchange),
                    amqp_empty_bytes, amqp_empty_table);
    channel_.check_reply("bind to the exchange " + exchange);
  } catch (const Failure&) {
    // An exchange that was never bound does not delete itself.
    amqp_exchange_delete(channel_.state(), channel_.number(), bytes_of(exchange), /*if_unused=*/yes);
    throw;
  }
}

/// False if there is no such queue.
bool RabbitSubscriber::borrow_queue() {
  const auto* found = amqp_queue_declare(channel_.state(), channel_.number(), bytes_of(queue_),
                                         /*passive=*/yes, no, no, no, amqp_empty_table);
  if (!channel_.connection().check_found("use the queue " + queue_, channel_.number())) return false;
  if (found->message_count > 0 || found->consumer_count > 0) {
    throw Failure(
        fmt::format("the queue {} is in use (messages: {}, consumers: {}) and a run would empty it; "
                    "give queue= one that nothing else uses",
                    queue_, found->message_count, found->consumer_count));
  }
  return true;
}

void RabbitSubscriber::consume() {
  if (settings_.prefetch > 0) {
    amqp_basic_qos(channel_.state(), channel_.number(), 0, settings_.prefetch, /*global=*/no);
    channel_.check_reply("set the prefetch count");
  }
  amqp_basic_consume(channel_.state(), channel_.number(), bytes_of(queue_), amqp_empty_bytes, /*no_local=*/no,
                     /*no_ack=*/settings_.acknowledge ? no : yes, /*exclusive=*/no, amqp_empty_table);
  channel_.check_reply("consume from the queue " + queue_);
}

bool RabbitSubscriber::receive(Sink& sink, Duration patience) {
  const std::scoped_lock turn(channel_.turns());
  return settings_.get ? get(sink, patience) : read_answer(sink, patience);
}

bool RabbitSubscriber::get(Sink& sink, Duration patience) {
  const auto deadline = Clock::now() + patience;
  do {
    if (!std::exchange(asked_, true)) {
      amqp_basic_get_t request{.queue = bytes_of(queue_), .no_ack = settings_.acknowledge ? no : yes};
      channel_.connection().check_status(
          amqp_send_method(channel_.state(), channel_.number(), AMQP_BASIC_GET_METHOD, &request));
    }
    if (read_answer(sink, std::max(patience, answer_patience))) return true;
  } while (Clock::now() < deadline);
  return false;
}

/// Reads until a message is delivered, the broker says that it has none, or `patience` passes in silence.
bool RabbitSubscriber::read_answer(Sink& sink, Duration patience) {
  if (arrivals_.empty()) channel_.await_news(patience);
  if (arrivals_.empty()) return false;
  deliver_oldest(sink);
  return true;
}

bool RabbitSubscriber::take(const amqp_frame_t& frame) {
  const auto& payload = frame.payload;
  auto& arrival = arrivals_.next();
  if (frame.frame_type == AMQP_FRAME_HEADER) {
    arrival.size = payload.properties.body_size;
    arrival.body = {};
    arrival.copy.clear();
  } else if (frame.frame_type == AMQP_FRAME_BODY) {
    arrival.body = {static_cast<const std::byte*>(payload.body_fragment.bytes), payload.body_fragment.len};
    if (arrival.body.size() < arrival.size || channel_.turns().shared()) {
      arrival.copy.insert(arrival.copy.end(), arrival.body.begin(), arrival.body.end());
      arrival.body = arrival.copy;
    }
  } else {
    if (is_method(frame, AMQP_BASIC_DELIVER_METHOD)) {
      arrival.delivery_tag = fields_of<amqp_basic_deliver_t>(payload.method).delivery_tag;
    } else if (is_method(frame, AMQP_BASIC_GET_OK_METHOD)) {
      arrival.delivery_tag = fields_of<amqp_basic_get_ok_t>(payload.method).delivery_tag;
    } else if (is_method(frame, AMQP_BASIC_GET_EMPTY_METHOD)) {
      asked_ = false;
      return true;
    }
    return false;
  }
  if (arrival.body.size() < arrival.size) return false;
  arrivals_.push();
  return true;
}

void RabbitSubscriber::deliver_oldest(Sink& sink) {
  const auto& arrival = arrivals_.front();
  channel_.turns().without([&] { sink.deliver(arrival.body); });
  arrivals_.pop();
  asked_ = false;
  if (settings_.acknowledge && ++unacknowledged_ >= settings_.ack_batch.capacity(arrival.size)) {
    const bool several = std::exchange(unacknowledged_, 0) > 1;
    channel_.connection().check_status(
        amqp_basic_ack(channel_.state(), channel_.number(), arrival.delivery_tag, several ? yes : no));
  }
}

}  // namespace mwbench::rabbit
