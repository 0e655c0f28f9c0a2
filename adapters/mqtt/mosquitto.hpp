#pragma once

#include "mwbench/broker.hpp"

namespace mwbench {

/// A private Mosquitto that takes anonymous clients. Throws a UsageError if it is not installed.
BrokerRecipe mosquitto_server(bool tuned);

}  // namespace mwbench
