#pragma once

#include "endpoint.hpp"
#include "mwbench/adapter.hpp"

namespace mwbench::jms {

/// Works out everything but the destination's name and the client id. Throws a UsageError for
/// options that cannot work and for jars that are missing.
Configuration configure(const Options& options, const Workload& workload);

/// The value of "acknowledge", which is a session's and so can differ between streams.
std::string acknowledgement(const Workload& workload);

}  // namespace mwbench::jms
