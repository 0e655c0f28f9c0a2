#pragma once

#include "mwbench/broker.hpp"

namespace mwbench::jms {

// Both throw a UsageError if the broker is not installed.

/// Debian's ActiveMQ. It has a store only if `persistent`.
BrokerRecipe activemq_broker(bool persistent, bool tuned);

BrokerRecipe openmq_broker(bool tuned);

}  // namespace mwbench::jms
