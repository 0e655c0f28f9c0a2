#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "mwbench/allocator.hpp"
#include "mwbench/time.hpp"

// The least that a round trip can be on a library, for mwbench to be compared with:
//
//   minimal_NAME pong SIZE COUNT ADDRESS    prints "ready", then returns messages until it is killed
//   minimal_NAME ping SIZE COUNT ADDRESS    prints the median of COUNT round trips, in nanoseconds
//
// ADDRESS is the broker's URL, or else a free port or DDS domain. The caller sets cores and priority.

namespace minimal {

struct Arguments {
  bool ping = false;
  std::size_t size = 0;
  std::size_t count = 0;
  std::string address;
};

inline void announce_ready() {
  std::puts("ready");
  std::fflush(stdout);
}

template <typename RoundTrip>
void print_median(const Arguments& arguments, RoundTrip round_trip, std::size_t warmup = 1000) {
  for (std::size_t i = 0; i < warmup; ++i) round_trip();
  std::vector<mwbench::Duration> times(arguments.count);
  for (auto& time : times) {
    const auto sent = mwbench::Clock::now();
    round_trip();
    time = mwbench::Clock::now() - sent;
  }
  std::ranges::sort(times);
  std::printf("%jd\n", static_cast<std::intmax_t>(times[(times.size() - 1) / 2].count()));
}

inline int run(int argc, char** argv, void (*loop)(const Arguments&)) noexcept {
  if (argc != 5) {
    std::fprintf(stderr, "usage: %s ping|pong SIZE COUNT ADDRESS\n", argv[0]);
    return 2;
  }
  mwbench::keep_freed_memory();
  try {
    loop({std::string(argv[1]) == "ping", std::stoul(argv[2]), std::stoul(argv[3]), argv[4]});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace minimal
