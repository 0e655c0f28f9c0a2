#pragma once

#include "mwbench/broker.hpp"

namespace mwbench {

/// A private Mosquitto that takes anonymous clients only on 127.0.0.1.
/// Throws a UsageError if it is not installed.
BrokerRecipe mosquitto_server(bool tuned);

}  // namespace mwbench
