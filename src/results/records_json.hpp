#pragma once

#include "results/summary.hpp"
#include "system/json.hpp"

// The parts of a summary that hosts also send.

namespace mwbench {

MWBENCH_JSON(Notice, code, message, remedy)
MWBENCH_JSON(ProcessRecord, role, pair, publisher, subscriber, host, policy, priority, cpus, cpu_s,
             pacing_cpu_s, max_rss_bytes, involuntary_switches, minor_faults, major_faults, udp_drops)

}  // namespace mwbench
