#pragma once

#include <ctime>

#include "mwbench/time.hpp"

namespace mwbench {

inline timespec to_timespec(Duration time) {
  return {time.count() / 1'000'000'000, time.count() % 1'000'000'000};
}

inline Duration to_duration(timespec time) {
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace mwbench
