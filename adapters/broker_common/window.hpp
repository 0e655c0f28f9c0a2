#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "mwbench/options.hpp"

namespace mwbench {

/// How much a publisher may have unacknowledged.
struct Window {
  std::size_t messages = 1;
  std::size_t bytes = SIZE_MAX;

  /// The user's `window`, which bytes do not limit, or else `fallback`.
  static Window from(const Options& options, Window fallback) {
    return options.has("window") ? Window{static_cast<std::size_t>(options.number("window"))} : fallback;
  }

  /// How many messages of this size fit. One always does.
  std::size_t capacity(std::size_t size) const {
    return std::clamp<std::size_t>(bytes / std::max<std::size_t>(size, 1), 1, messages);
  }

  /// Whether a publish call ends only once its own message is acknowledged.
  bool synchronous() const { return messages == 1; }

  std::string describe() const {
    return std::to_string(messages) + (bytes == SIZE_MAX ? "" : " or " + std::to_string(bytes) + " bytes");
  }
};

}  // namespace mwbench
