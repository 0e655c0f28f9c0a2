#pragma once

#include <cstddef>

#include "mwbench/broker.hpp"

namespace mwbench::nats {

inline constexpr std::size_t private_max_payload = 256 << 20;

/// A private nats-server. Throws a UsageError if it is not installed.
BrokerRecipe private_server(bool tuned);

}  // namespace mwbench::nats
