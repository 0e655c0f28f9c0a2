#include "settings.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "mwbench/socket.hpp"

namespace mwbench::zen {
namespace {

template <typename Unit>
std::string count_of(Duration time) {
  return std::to_string(std::chrono::duration_cast<Unit>(time).count());
}

bool batches(const Workload& workload) { return workload.flood || workload.pipelined; }

}  // namespace

std::string choose_threads(const Options& options) {
  cpu_set_t cores;
  if (options.tuned() && sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1) {
    // On one core, a second receiving thread only adds wake-ups.
    setenv("ZENOH_RUNTIME", "(rx: (worker_threads: 1))", 0);
  }
  const char* chosen = std::getenv("ZENOH_RUNTIME");
  return chosen == nullptr ? "default" : chosen;
}

bool uses_low_latency(const Options& options, const Workload& workload) {
  // Of a message in shared memory, the link carries only the place.
  const bool fits = uses_shared_memory(options) || workload.max_size <= largest_unfragmented;
  const bool suits = !batches(workload) && workload.streams == 1 && fits;
  return options.flag("low_latency", options.tuned() && suits);
}

Properties session_settings(const Options& options, const Workload& workload) {
  using std::chrono::microseconds;
  using std::chrono::milliseconds;
  // After these Zenoh closes a stalled link, drops what was under way and connects again, all in silence.
  // The trial's own timeout decides instead.
  constexpr Duration never = 24h;
  Properties settings{
      {"mode", "\"peer\""},
      {"scouting/multicast/enabled", "false"},
      {"scouting/gossip/enabled", "false"},
      {"open/return_conditions/connect_scouted", "false"},
      {"connect/timeout_ms", "0"},
      {"connect/exit_on_failure", "true"},
      {"transport/unicast/open_timeout", count_of<milliseconds>(connect_patience)},
      {"transport/shared_memory/enabled", uses_shared_memory(options) ? "true" : "false"},
      {"transport/link/tx/lease", count_of<milliseconds>(never)},
      {"transport/link/tx/queue/congestion_control/block/wait_before_close", count_of<microseconds>(never)}};
  if (uses_low_latency(options, workload)) {
    settings.insert({{"transport/unicast/lowlatency", "true"}, {"transport/unicast/qos/enabled", "false"}});
  } else if (options.tuned()) {
    settings["transport/link/tx/queue/size/data"] = "16";
    if (workload.streams > 1) settings["transport/link/tx/queue/size/interactive_high"] = "16";
  }
  if (uses_shared_memory(options)) {
    // Zenoh's own pool, for messages that are not in one yet, would go unused.
    settings["transport/shared_memory/transport_optimization/enabled"] = "false";
  } else if (options.tuned()) {
    // Each fragment keeps its buffer until the message is whole, and the rest would be allocated anew.
    const auto buffer = std::min<std::size_t>(2 * workload.max_size + (128 << 10), 64 << 20);
    settings["transport/link/rx/buffer_size"] = std::to_string(buffer);
  }
  return settings;
}

z_publisher_options_t publisher_options(const Options& options, const Workload& stream) {
  z_publisher_options_t publisher;
  z_publisher_options_default(&publisher);
  const bool reliable = stream.delivery == Delivery::reliable;
  publisher.congestion_control = reliable ? Z_CONGESTION_CONTROL_BLOCK : Z_CONGESTION_CONTROL_DROP;
  publisher.is_express = options.flag("express", options.tuned() && !batches(stream));
  const bool has_priorities = options.tuned() && stream.streams > 1 && !uses_low_latency(options, stream);
  if (has_priorities && !batches(stream) && stream.max_size <= largest_unfragmented) {
    publisher.priority = Z_PRIORITY_INTERACTIVE_HIGH;
  }
  return publisher;
}

Properties describe(const z_publisher_options_t& publisher) {
  return {
      {"congestion_control", publisher.congestion_control == Z_CONGESTION_CONTROL_BLOCK ? "block" : "drop"},
      {"express", publisher.is_express ? "true" : "false"},
      {"priority", publisher.priority == Z_PRIORITY_INTERACTIVE_HIGH ? "interactive_high" : "data"}};
}

}  // namespace mwbench::zen
