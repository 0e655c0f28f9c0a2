#pragma once

#include "mwbench/broker.hpp"

namespace mwbench::ice {

/// An iox-roudi that shares no name with any other. Its `url` is the folder that holds its socket.
BrokerRecipe private_roudi(const Options& options);

}  // namespace mwbench::ice
