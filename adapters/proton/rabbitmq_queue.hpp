#pragma once

#include <string>

#include "rabbitmq/connection.hpp"

namespace mwbench::amqp {

/// Makes a queue for one subscriber of the topic `key`, and returns its AMQP 1.0 address. The queue
/// that RabbitMQ 3.10 would make by itself stays for ever, and only AMQP 0-9-1 can ask for one that
/// goes with its consumer.
inline std::string make_rabbitmq_queue(const BrokerAddress& broker, const std::string& key) {
  rabbit::Connection connection(broker);
  // It expires in case no consumer comes, and is durable because RabbitMQ 4 is phasing out the others.
  amqp_table_entry_t expiry{rabbit::bytes_of("x-expires"), {AMQP_FIELD_KIND_I32, {.i32 = 60'000}}};
  const auto* declared =
      amqp_queue_declare(connection.state(), rabbit::first_channel, amqp_empty_bytes, /*passive=*/0,
                         /*durable=*/1, /*exclusive=*/0, /*auto_delete=*/1, {1, &expiry});
  connection.check_reply("declare a queue");
  const std::string queue(static_cast<const char*>(declared->queue.bytes), declared->queue.len);
  amqp_queue_bind(connection.state(), rabbit::first_channel, rabbit::bytes_of(queue),
                  rabbit::bytes_of("amq.topic"), rabbit::bytes_of(key), amqp_empty_table);
  connection.check_reply("bind to the exchange amq.topic");
  return "/amq/queue/" + queue;
}

}  // namespace mwbench::amqp
