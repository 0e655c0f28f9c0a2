#pragma once

#include "mwbench/broker.hpp"

namespace mwbench::jms {

// Both throw a UsageError if the broker is not installed.

/// Debian's ActiveMQ. It has a store only under `persistent=true`.
BrokerRecipe activemq_broker(const Options& options);

BrokerRecipe openmq_broker(const Options& options);

}  // namespace mwbench::jms
