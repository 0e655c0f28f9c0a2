#include <fmt/format.h>

#include "analysis/measure.hpp"
#include "runner/notices.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

/// What an ordinary wake-up spends between being ready and running.
constexpr Duration wakeup_cost = 10us;

/// How long a worker's thread was kept from its core by something outside the run.
Duration preempted_for(const Outcome& outcome, std::size_t worker) {
  const auto& usage = outcome.accounts->usage.processes;
  const auto& thread = usage[outcome.members[worker].front()].most_delayed;
  auto explained = thread.turns * wakeup_cost - thread.cpu;
  for (std::size_t other = 0; other < outcome.processes.size(); ++other) {
    if (outcome.machines[worker] != outcome.machines[other] ||
        !overlap(outcome.processes[worker].cpus, outcome.processes[other].cpus))
      continue;
    for (const auto member : outcome.members[other]) explained += usage[member].cpu;
  }
  return thread.waited - explained;
}

void add_machine_notices(Notices& notices, const Outcome& outcome) {
  const auto& usage = outcome.accounts->usage;
  if (const auto& other = usage.neighbour; other && other->cpu > std::max<Duration>(5ms, usage.window / 5)) {
    notices.push_back({"cpu_hog",
                       fmt::format("{} (process {}) used {:.0f}% of a core beside the trial", other->name,
                                   other->pid, 100 * to_seconds(other->cpu) / to_seconds(usage.window)),
                       "Stop it, or keep it off the trial's cores with taskset and --cpus."});
  }
  Duration preempted{};
  for (std::size_t worker = 0; worker < outcome.seating.seats.size(); ++worker) {
    preempted = std::max(preempted, preempted_for(outcome, worker));
  }
  if (preempted > std::max<Duration>(2ms, usage.window / 200)) {
    const auto time = format_time(preempted);
    notices.push_back(
        outcome.priority()
            ? Notice{"throttled",
                     fmt::format("the kernel took {} from a real-time worker for other tasks; gaps that long "
                                 "are not the middleware's",
                                 time),
                     "Leave a core free for ordinary tasks, or keep saturating trials under a second."}
            : Notice{"preempted", fmt::format("other tasks kept a worker from its core for {} in all", time),
                     "Run with real-time priority, or on a quiet machine."});
  }
  // The kernel reports it in hundredths of a second, so one of them may be rounding.
  if (usage.steal > std::max<Duration>(25ms, usage.window / 100)) {
    notices.push_back(
        {"steal", fmt::format("the hypervisor withheld the cores for {} in all", format_time(usage.steal)),
         "Use a physical machine or dedicated virtual CPUs."});
  }
}

void add_process_notices(Notices& notices, const Trial& trial) {
  std::int64_t drops = 0;
  std::int64_t faults = 0;
  for (const auto& process : trial.processes) {
    drops += process.udp_drops.value_or(0);
    faults += process.major_faults.value_or(0);
  }
  if (drops > 0) {
    notices.push_back(
        {"socket_buffer_overflow",
         fmt::format("the kernel dropped {} datagrams because a UDP receive buffer was full", drops),
         "Lower --rate, or raise the transport's receive buffer and net.core.rmem_max."});
  }
  if (faults > 0) {
    notices.push_back({"page_faults", fmt::format("{} page faults had to wait for the disk", faults),
                       "Use a longer --warmup, and check that memory is not short."});
  }
}

void add_sender_notice(Notices& notices, const TrialSamples& samples, const Trial& trial) {
  const auto& figures = trial.figures;
  if (!trial.paced() || !figures.latency_ns) return;
  // Only a lag that shows in the tail is worth a word.
  const auto tolerance = std::max<Duration>(50us, Duration(figures.latency_ns->p99 / 2));
  const auto late = late_sends(samples, tolerance);
  const auto count = late.held_by_middleware + late.woken_late;
  if (count * 100 <= figures.messages.sent || count < 3) return;
  const auto lead = fmt::format("{} messages left over {} late", count, format_time(tolerance));
  notices.push_back(
      late.held_by_middleware >= late.woken_late
          ? Notice{"publish_blocked",
                   lead + " because the middleware still held the sender; latency includes that wait",
                   "Lower --rate; transit_ns leaves the wait out."}
          : Notice{
                "late_sender",
                lead + " because the sender did not get its core in time; that is not the middleware's delay",
                "Give the publisher a core of its own at real-time priority; transit_ns leaves the wait "
                "out."});
}

void add_clock_notice(Notices& notices, const Trial& trial) {
  const auto& latency = trial.figures.latency_ns;
  if (!latency || !trial.clock_blurs(static_cast<double>(latency->p50))) return;
  notices.push_back(
      {"clock_uncertain",
       fmt::format("one-way times can be off by {} either way, which is over a tenth of their median{}",
                   format_time(Duration(*trial.clock_error_ns)),
                   trial.echo() ? "; round trips are exact" : ""),
       "Measure round trips with --pattern echo, or start mwbench on the host of one role."});
}

}  // namespace

Notices tail_notices(const Outcome& outcome, const TrialSamples& samples, const Trial& trial) {
  Notices notices;
  if (outcome.accounts) add_machine_notices(notices, outcome);
  add_process_notices(notices, trial);
  add_sender_notice(notices, samples, trial);
  add_clock_notice(notices, trial);
  return notices;
}

}  // namespace mwbench
