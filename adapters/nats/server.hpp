#pragma once

#include <cstddef>

#include "mwbench/broker.hpp"

namespace mwbench::nats {

inline constexpr std::size_t private_max_payload = 256 << 20;

/// A private nats-server. Throws a UsageError if it is not installed.
/// One that is `confined` has a single CPU to count on.
BrokerRecipe private_server(bool tuned, bool confined);

}  // namespace mwbench::nats
