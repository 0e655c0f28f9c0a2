#include "subscriber.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "broker_common/unique_name.hpp"

namespace mwbench::rabbit {
namespace {

/// Looking with basic.get is a round trip to the broker, even for a caller with no patience.
constexpr Duration answer_patience = 100ms;

constexpr amqp_boolean_t no = 0;
constexpr amqp_boolean_t yes = 1;

}  // namespace

RabbitSubscriber::RabbitSubscriber(const Settings& settings, const Route& route)
    : settings_(settings),
      connection_(settings.address),
      queue_(route.queue.empty() ? unique_name(route.exchange + ".") : route.queue) {
  // Touches the pages now, off the timed path.
  body_.resize(settings.max_size);
  body_.clear();

  borrowed_ = !route.queue.empty() && borrow_queue();
  if (!borrowed_) declare_queue();
  if (!route.exchange.empty()) bind_to_own_exchange(route.exchange);
  if (!settings_.get) consume();
}

RabbitSubscriber::~RabbitSubscriber() {
  if (!borrowed_) return;
  try {
    connection_.replace_channel();
    amqp_queue_purge(connection_.state(), channel, bytes_of(queue_));
    connection_.check_reply("empty the queue " + queue_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "messages may be left in the queue %s: %s\n", queue_.c_str(), error.what());
  }
}

void RabbitSubscriber::declare_queue() {
  amqp_queue_declare(connection_.state(), channel, bytes_of(queue_), /*passive=*/no, /*durable=*/no,
                     /*exclusive=*/yes, /*auto_delete=*/no, amqp_empty_table);
  connection_.check_reply("declare the queue " + queue_);
}

void RabbitSubscriber::bind_to_own_exchange(const std::string& exchange) {
  amqp_exchange_declare(connection_.state(), channel, bytes_of(exchange), bytes_of("fanout"), /*passive=*/no,
                        /*durable=*/no, /*auto_delete=*/yes, /*internal=*/no, amqp_empty_table);
  connection_.check_reply("declare the exchange " + exchange);
  try {
    amqp_queue_bind(connection_.state(), channel, bytes_of(queue_), bytes_of(exchange), amqp_empty_bytes,
                    amqp_empty_table);
    connection_.check_reply("bind to the exchange " + exchange);
  } catch (const Failure&) {
    // An exchange that was never bound does not delete itself.
    amqp_exchange_delete(connection_.state(), channel, bytes_of(exchange), /*if_unused=*/yes);
    throw;
  }
}

/// False if there is no such queue.
bool RabbitSubscriber::borrow_queue() {
  const auto* found = amqp_queue_declare(connection_.state(), channel, bytes_of(queue_), /*passive=*/yes, no,
                                         no, no, amqp_empty_table);
  if (!connection_.check_found("use the queue " + queue_)) return false;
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
    amqp_basic_qos(connection_.state(), channel, 0, settings_.prefetch, /*global=*/no);
    connection_.check_reply("set the prefetch count");
  }
  amqp_basic_consume(connection_.state(), channel, bytes_of(queue_), amqp_empty_bytes, /*no_local=*/no,
                     /*no_ack=*/settings_.acknowledge ? no : yes, /*exclusive=*/no, amqp_empty_table);
  connection_.check_reply("consume from the queue " + queue_);
}

bool RabbitSubscriber::receive(Sink& sink, Duration patience) {
  return settings_.get ? get(sink, patience) : read_answer(sink, patience);
}

bool RabbitSubscriber::get(Sink& sink, Duration patience) {
  const auto deadline = Clock::now() + patience;
  do {
    if (!std::exchange(asked_, true)) {
      amqp_basic_get_t request{.queue = bytes_of(queue_), .no_ack = settings_.acknowledge ? no : yes};
      connection_.check_status(
          amqp_send_method(connection_.state(), channel, AMQP_BASIC_GET_METHOD, &request));
    }
    if (read_answer(sink, std::max(patience, answer_patience))) return true;
  } while (Clock::now() < deadline);
  return false;
}

/// Reads until a message is delivered, the broker says that it has none, or `patience` passes in silence.
bool RabbitSubscriber::read_answer(Sink& sink, Duration patience) {
  while (const auto frame = connection_.next_frame(patience)) {
    const auto& payload = frame->payload;
    if (is_method(*frame, AMQP_BASIC_DELIVER_METHOD)) {
      delivery_tag_ = fields_of<amqp_basic_deliver_t>(payload.method).delivery_tag;
    } else if (is_method(*frame, AMQP_BASIC_GET_OK_METHOD)) {
      delivery_tag_ = fields_of<amqp_basic_get_ok_t>(payload.method).delivery_tag;
    } else if (is_method(*frame, AMQP_BASIC_GET_EMPTY_METHOD)) {
      asked_ = false;
      return false;
    } else if (frame->frame_type == AMQP_FRAME_HEADER) {
      body_size_ = payload.properties.body_size;
      if (body_size_ == 0) {
        finish(sink, {});
        return true;
      }
    } else if (frame->frame_type == AMQP_FRAME_BODY) {
      Bytes body(static_cast<const std::byte*>(payload.body_fragment.bytes), payload.body_fragment.len);
      if (body.size() < body_size_) {
        body_.insert(body_.end(), body.begin(), body.end());
        body = body_;
      }
      if (body.size() >= body_size_) {
        finish(sink, body);
        return true;
      }
    }
  }
  return false;
}

void RabbitSubscriber::finish(Sink& sink, Bytes message) {
  sink.deliver(message);
  asked_ = false;
  body_.clear();
  if (settings_.acknowledge && ++unacknowledged_ >= settings_.ack_batch.capacity(body_size_)) {
    const bool several = std::exchange(unacknowledged_, 0) > 1;
    connection_.check_status(amqp_basic_ack(connection_.state(), channel, delivery_tag_, several ? yes : no));
  }
}

}  // namespace mwbench::rabbit
