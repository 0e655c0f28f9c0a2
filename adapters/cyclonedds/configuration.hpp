#pragma once

#include <string>

#include "mwbench/adapter.hpp"

namespace mwbench::cyclone {

struct Configuration {
  /// For dds_create_domain: XML documents between commas, of which a later one overrides an earlier.
  std::string xml;
  Properties description;
};

/// `returns_messages`: this process is a subscriber of an echo.
Configuration configure(const Session& session, bool returns_messages);

/// Whether small messages are held back until a packet is full.
bool batches(const Options& options, const Workload& workload);

/// Throws a UsageError for a profile that Cyclone would pass over in silence.
void check_profile(const Options& options);

}  // namespace mwbench::cyclone
