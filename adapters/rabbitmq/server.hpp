#pragma once

#include <cstddef>

#include "mwbench/broker.hpp"

namespace mwbench {

/// The largest message that a private RabbitMQ takes.
inline constexpr std::size_t rabbitmq_max_message_size = std::size_t{128} << 20;

/// A private RabbitMQ, whose one user is the host's login or else guest. With `amqp_1_0` its port also
/// speaks AMQP 1.0. Throws a UsageError if RabbitMQ is not installed.
BrokerRecipe rabbitmq_server(bool amqp_1_0, bool tuned);

}  // namespace mwbench
