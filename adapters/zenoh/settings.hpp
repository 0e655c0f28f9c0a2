#pragma once

#include <zenoh.h>

#include "mwbench/adapter.hpp"

namespace mwbench::zen {

/// The low-latency transport cannot fragment, and a TCP link may make its batches as small as 32 KiB.
inline constexpr std::size_t largest_unfragmented = 32'000;

/// Call it before the process's first session, which reads ZENOH_RUNTIME. Returns what then holds.
std::string choose_threads(const Options& options);

inline bool uses_shared_memory(const Options& options) { return options.text("path") == "shm"; }

bool uses_low_latency(const Options& options, const Workload& workload);

/// What differs from Zenoh's default configuration, as JSON by key, without the endpoints.
Properties session_settings(const Options& options, const Workload& workload);

z_publisher_options_t publisher_options(const Options& options, const Workload& stream);

Properties describe(const z_publisher_options_t& publisher);

}  // namespace mwbench::zen
