#pragma once

#include <string>

#include "../dds_common/dds.hpp"

namespace mwbench::cyclone {

struct Configuration {
  /// For dds_create_domain: XML documents between commas, of which a later one overrides an earlier.
  std::string xml;
  Properties description;
};

Configuration configure(const Session& session, dds::Role role);

/// Throws a UsageError for a profile that Cyclone would pass over in silence.
void check_profile(const Options& options);

}  // namespace mwbench::cyclone
