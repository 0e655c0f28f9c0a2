#include "runner/preflight.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <set>

#include "runner/deployment_run.hpp"
#include "scenario/units.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

void reserve_descriptors(std::size_t processes) {
  // For each worker its channel, its log and up to two spill files.
  const rlim_t needed = 32 + 5 * processes;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max < needed) {
    throw UsageError(
        fmt::format("{} workers need {} file descriptors, but the limit is {}; raise it with ulimit -n",
                    processes, needed, limit.rlim_max));
  }
  // Not to the hard limit: brokers inherit it, and size their tables by it.
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, 2 * needed));
  setrlimit(RLIMIT_NOFILE, &limit);
}

void check_memory(const Deployment& deployment, std::uint64_t memory) {
  // The message, and a buffer or two of the middleware's, in each process.
  const auto needed = 3 * deployment.workload.max_size * deployment.settings.processes();
  if (needed <= memory) return;
  throw UsageError(
      fmt::format("{} workers with messages of {} need about {} of memory, but there is {}; lower --size",
                  deployment.settings.processes(), format_size(deployment.workload.max_size),
                  format_bytes(static_cast<double>(needed)), format_bytes(static_cast<double>(memory))));
}

void check_privileges(const Settings& settings) {
  if (settings.priority && !priority_permitted(*settings.priority)) {
    throw UsageError(
        fmt::format("--strict: SCHED_FIFO priority {} is not permitted; run as root, allow rtprio in "
                    "/etc/security/limits.conf, or pass --priority none",
                    *settings.priority));
  }
  if (settings.hold_idle && !hold_idle_states()) {
    throw UsageError(
        "--strict: idle states cannot be held off; allow writing to /dev/cpu_dma_latency, or pass --cpu-idle "
        "allow");
  }
  if (settings.priority && !lock_memory()) {
    throw UsageError(
        "--strict: memory cannot be locked; run as root, or allow memlock unlimited in "
        "/etc/security/limits.conf");
  }
  munlockall();
}

}  // namespace

Estimate estimate(const Plan& plan, SampleFormat format) {
  constexpr Duration start_and_stop = 150ms;
  // Sums for the longest plans would overflow.
  constexpr Duration forever = 24h * 365 * 100;
  Estimate total;
  double bytes = 0;
  for (const auto& deployment : plan) {
    if (deployment.skipped()) continue;
    const auto& settings = deployment.settings;
    const auto steps = deployment.sizes.size();
    const auto time = deployment.planned_time();
    const auto count = settings.count_of(settings.length);
    total.time = std::min(forever, total.time + time.value_or(0ns) + start_and_stop);
    bytes += static_cast<double>(count.value_or(0) * steps * settings.pairs * settings.subscribers *
                                 bytes_per_sample(format));
    total.open_in_time += time ? 0 : steps;
    total.open_in_samples += count ? 0 : steps;
  }
  total.sample_bytes = static_cast<std::uint64_t>(std::min(bytes, 1e19));
  return total;
}

void check_machine(const Plan& plan, const Topology& topology, bool strict) {
  const auto memory = total_memory();
  std::set<const Variant*> variants;
  std::set<std::string> scenarios;
  std::size_t most_processes_at_once = 0;
  for (const auto& deployment : plan) {
    if (deployment.skipped()) continue;
    const auto& settings = deployment.settings;
    if (variants.insert(deployment.variant.get()).second) {
      parse_at(deployment.variant->label, [&] { deployment.variant->private_broker(); });
    }
    if (scenarios.insert(deployment.scenario).second) {
      place(settings, topology, {});
      if (strict) check_privileges(settings);
    }
    if (strict && would_starve_host(deployment, place(settings, topology, {}), topology)) {
      throw UsageError(fmt::format(
          "--strict: {} keeps every core busy for over 5 s, so it cannot have real-time priority; "
          "shorten it or pass --priority none",
          deployment.scenario));
    }
    check_memory(deployment, memory);
    most_processes_at_once = std::max(most_processes_at_once, settings.processes());
  }
  reserve_descriptors(most_processes_at_once);
}

void check_disk(const Plan& plan, SampleFormat format, std::filesystem::path folder) {
  std::error_code unknown;
  folder = std::filesystem::absolute(folder, unknown);
  while (folder.has_relative_path() && !std::filesystem::exists(folder, unknown))
    folder = folder.parent_path();
  const auto free = std::filesystem::space(folder, unknown).available;
  const auto needed = estimate(plan, format).sample_bytes;
  // The estimate is generous, and a run that might fit should be let try.
  if (unknown || needed / 2 <= free || !std::filesystem::is_directory(folder)) return;
  throw UsageError(fmt::format(
      "the samples need about {}, but {} has {} free; choose another --out, or pass --format none",
      format_bytes(static_cast<double>(needed)), folder.string(), format_bytes(static_cast<double>(free))));
}

}  // namespace mwbench
