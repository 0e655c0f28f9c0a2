#include "runner/preflight.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <set>

#include "runner/seating.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

void check_memory(const Deployment& deployment, const Seating& seating, const Hosts& hosts) {
  for (const auto host : seating.worker_hosts()) {
    const auto workers = seating.workers_on(host).size();
    const auto memory = number_in(hosts.facts(host).environment, "memory_bytes").value_or(0);
    double needed = 0;
    // The message, and a buffer or two of the middleware's, in each process.
    for (const auto& stream : deployment.streams)
      needed += static_cast<double>(3 * stream.workload.max_size * workers);
    if (needed <= memory) continue;
    throw UsageError(fmt::format(
        "{} workers with messages of {} need about {} of memory, but there is {}; lower --size", workers,
        format_size(deployment.workload().max_size), format_bytes(needed), format_bytes(memory)));
  }
}

/// Loopback is the default, and reaches no other host.
void check_addresses(const Deployment& deployment, const Seating& seating, const Hosts& hosts) {
  const auto& choices = hosts.plan().hosts;
  const auto workers = seating.worker_hosts();
  const auto require = [&](std::size_t host, std::string_view role, bool in_any_case) {
    const bool remote = std::ranges::any_of(
        workers, [&](auto other) { return hosts.network_of(other) != hosts.network_of(host); });
    if (remote ? choices[host].address_or_loopback().starts_with("127.")
               : choices[host].address.empty() && in_any_case) {
      throw UsageError(fmt::format("{}: the other hosts need an address for {}; add --address {}=IP",
                                   deployment.variant->label, choices[host].name, role));
    }
  };
  if (seating.broker_host) return require(*seating.broker_host, "broker", false);
  if (deployment.variant->options.has("url")) return;
  const bool some_named =
      std::ranges::any_of(workers, [&](auto host) { return !choices[host].address.empty(); });
  for (const auto host : workers)
    require(host, seating.seats[seating.workers_on(host).front()].role(), some_named);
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
    const auto steps = deployment.steps();
    total.time = std::min(forever, total.time + deployment.planned_time().value_or(0ns) + start_and_stop);
    for (const auto& stream : deployment.streams) {
      const auto& settings = stream.settings;
      const auto count = settings.count_of(settings.length);
      bytes +=
          static_cast<double>(count.value_or(0)) *
          static_cast<double>(steps * settings.sources() * settings.subscribers * bytes_per_sample(format));
      total.open_in_time += settings.time_of(settings.length) ? 0 : steps;
      total.open_in_samples += count ? 0 : steps;
    }
  }
  total.sample_bytes = static_cast<std::uint64_t>(std::min(bytes, 1e19));
  return total;
}

void check_machine(const Plan& plan, const Hosts& hosts, bool strict) {
  std::set<std::string> scenarios;
  for (const auto& deployment : plan) {
    if (deployment.skipped() || deployment.repeat > 1) continue;
    auto seating = parse_at(deployment.variant->label, [&] { return Seating(deployment, hosts.plan()); });
    seating.choose_cpus(deployment, hosts, {});
    check_addresses(deployment, seating, hosts);
    const auto workers_here = seating.workers_on(0).size();
    if (strict && workers_here > 0 && scenarios.insert(deployment.scenario).second)
      check_privileges(deployment.method());
    if (strict && seating.would_starve_host) {
      throw UsageError(fmt::format(
          "--strict: {} keeps every core busy for over 5 s, so it cannot have real-time priority; "
          "shorten it or pass --priority none",
          deployment.scenario));
    }
    check_memory(deployment, seating, hosts);
    std::size_t logs = 0;
    for (const auto& stream : deployment.streams)
      logs += stream.settings.sources() * Board::logs_per_source(stream.settings);
    reserve_descriptors(workers_here, logs);
  }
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
