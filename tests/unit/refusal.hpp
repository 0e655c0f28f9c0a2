#pragma once

#include <gmock/gmock.h>

#include "mwbench/errors.hpp"

/// Matches a callable that throws a UsageError which mentions `words`.
inline auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<mwbench::UsageError>(testing::HasSubstr(words));
}
