#pragma once

#include <string>

#include "mwbench/transport.hpp"

namespace mwbench {

/// Adds settings that depend on the topic's stream to a description. With several streams, each name
/// ends in its stream's number.
inline void describe_stream(Properties& description, const Topic& topic, const Properties& settings) {
  const auto suffix = topic.workload.streams > 1 ? "_" + std::to_string(topic.stream) : "";
  for (const auto& [name, value] : settings) description[name + suffix] = value;
}

}  // namespace mwbench
