#pragma once

#include <cstddef>

#include "mwbench/broker.hpp"

namespace mwbench {

/// Broker-J's default limit.
inline constexpr std::size_t broker_j_max_message_size = std::size_t{100} << 20;

/// Broker-J 9.2 spins while a subscriber's socket is full, which at SCHED_FIFO starves all that would
/// empty it. So when tuned its send buffer has this size, and the credit lets no more in.
inline constexpr std::size_t broker_j_network_buffer = 2 << 20;

/// A private Qpid Broker-J that keeps everything in memory. Throws a UsageError if it is not fetched.
BrokerRecipe broker_j(const Options& options);

}  // namespace mwbench
