#pragma once

#include <chrono>

namespace mwbench {

/// CLOCK_MONOTONIC, which every process on a host shares.
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::time_point<Clock, Duration>;

using namespace std::chrono_literals;

inline double to_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace mwbench
