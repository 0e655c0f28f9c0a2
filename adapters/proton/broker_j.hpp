#pragma once

#include <cstddef>

#include "mwbench/broker.hpp"

namespace mwbench {

/// Broker-J's default limit.
inline constexpr std::size_t broker_j_max_message_size = std::size_t{100} << 20;

/// A private Qpid Broker-J that keeps everything in memory. Throws a UsageError if it is not fetched.
BrokerRecipe broker_j(const Options& options);

}  // namespace mwbench
