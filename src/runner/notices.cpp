#include "runner/notices.hpp"

#include <fmt/format.h>

#include "analysis/measure.hpp"
#include "scenario/units.hpp"

namespace mwbench {

Notices shortfall_notices(const Settings& settings, const Outcome& outcome, TimePoint start) {
  Notices notices;
  if (outcome.seating.would_starve_host) {
    notices.push_back({"priority_withheld",
                       "it ran at ordinary priority, because it keeps every core busy for over 5 s and would "
                       "freeze the machine",
                       "Keep the trial under 5 s, leave a core free, or pass --priority none."});
  } else if (outcome.priority() != settings.priority && settings.priority) {
    notices.push_back(
        {"no_priority",
         fmt::format("it ran at ordinary priority: SCHED_FIFO {} was refused", *settings.priority),
         "Run as root, or allow rtprio 99 in /etc/security/limits.conf; or pass --priority none."});
  }
  if (outcome.priority_ended && outcome.priority()) {
    const auto after = *outcome.priority_ended - std::min(start, *outcome.priority_ended);
    notices.push_back(
        {"priority_ended",
         fmt::format("real-time priority was ended {}, because ordinary tasks had been starved for 5 s",
                     after > 0ns ? format_time(after) + " into the measuring" : "before the measuring"),
         "Keep the trial under 5 s, leave a core free, or pass --priority none."});
  }
  if (settings.cpus.pinned && !outcome.placed_as_planned()) {
    notices.push_back({"not_pinned", "the kernel did not pin the workers to the chosen CPUs",
                       "Allow those CPUs in the container or cpuset, or pass --cpus none."});
  }
  if (settings.hold_idle && !outcome.idle_states_held) {
    notices.push_back(
        {"idle_states_allowed",
         "CPUs could enter idle states, whose exit can add tens of microseconds to each wake-up",
         "Run as root, or allow writing to /dev/cpu_dma_latency; or pass --cpu-idle allow."});
  }
  if (settings.priority && !outcome.memory_locked) {
    notices.push_back({"memory_not_locked",
                       "the workers' memory could not be locked, so it could be paged out",
                       "Run as root, or allow memlock unlimited in /etc/security/limits.conf."});
  }
  return notices;
}

Notices setup_notices(const Stream& stream, const Outcome& outcome) {
  const auto& settings = stream.settings;
  Notices notices;
  if (outcome.seating.placement.oversubscribed) {
    notices.push_back(
        {"oversubscribed",
         fmt::format("{} workers had too few cores for one each, so latency includes waiting for a core",
                     outcome.seating.seats.size()),
         "Use a machine with a core for each worker, or fewer --subscribers, --publishers or --pairs."});
  }
  const auto too_narrow = [&](const Cpus& cpus) { return cpus.size() < settings.streams; };
  if (std::ranges::any_of(outcome.seating.placement.workers, too_narrow)) {
    notices.push_back(
        {"streams_share_cores",
         fmt::format("the threads of {} streams had too few cores for one each, so latency includes "
                     "waiting while another stream is in the middleware's code",
                     settings.streams),
         "Use a machine with a core for each stream in each worker, unless yours will share cores too."});
  }
  if (outcome.seating.cores_taken) {
    notices.push_back({"core_taken",
                       "another program has a real-time thread pinned to a core that the workers used",
                       "Stop it, or choose other cores with --cpus."});
  }
  if (stream.traits.guarantee != settings.delivery && settings.delivery == Delivery::reliable) {
    notices.push_back(
        {"best_effort",
         "delivery was best-effort, though reliable was asked for, so loss is a figure and not a fault",
         "Pass --delivery best-effort to compare it with its like."});
  }
  const auto wanted = stream.traits.receive_buffer;
  if (const auto cap = static_cast<std::int64_t>(outcome.receive_buffer_cap.value_or(0));
      cap > 0 && cap < wanted) {
    notices.push_back({"small_socket_buffers",
                       fmt::format("socket buffers are capped at {} B, below the {} asked for, which slows "
                                   "bursts and large messages",
                                   cap, format_size(wanted)),
                       fmt::format("sudo sysctl -w net.core.rmem_max={0} net.core.wmem_max={0}", wanted)});
  }
  if (outcome.recorder_held_up > 0ns) {
    notices.push_back(
        {"recorder_full",
         fmt::format("a worker waited {} for its samples to be written to disk{}, which the figures include",
                     format_time(outcome.recorder_held_up),
                     outcome.hosts.size() > 1 ? " or for news from another host" : ""),
         "Use a --count of at most 10 million, which is recorded in memory, or leave a core free."});
  }
  return notices;
}

Notices load_notices(const Outcome& outcome, std::size_t stream) {
  const auto& own = outcome.sending[stream];
  Notices notices;
  for (const auto& other : outcome.sending) {
    if (own.last <= own.first || other.covers_until >= own.last - (own.last - own.first) / 10) continue;
    const auto share =
        to_seconds(std::max(other.covers_until, own.first) - own.first) / to_seconds(own.last - own.first);
    if (other.stopped) {
      notices.push_back({"load_stopped",
                         fmt::format("stream {} was stopped {:.0f}% into this one, which then had less load "
                                     "beside it than was asked",
                                     other.name, 100 * share),
                         "Lower that stream's rate or size, or raise max_backlog or max_time."});
    } else {
      notices.push_back({"load_ended",
                         fmt::format("stream {} ended {:.0f}% into this one, which then ran without it",
                                     other.name, 100 * share),
                         "Give the streams one duration in place of counts."});
    }
  }
  return notices;
}

Notices delivery_notices(const Stream& stream, const Outcome& outcome, const TrialSamples& samples,
                         const Counts& counts) {
  Notices notices;
  if (counts.lost > 0 && stream.traits.guarantee == Delivery::reliable) {
    notices.push_back(
        {"lost",
         fmt::format("{} of {} messages never arrived, though delivery was reliable", counts.lost,
                     counts.expected),
         "Check the middleware's queue and history limits; if they were only slow, raise --timeout."});
  }
  if (counts.corrupt > 0) {
    notices.push_back({"corrupt",
                       fmt::format("{} messages arrived with the wrong length or content", counts.corrupt),
                       "Check what lies on the path; --verify checks every byte."});
  }
  const auto stopped_by = [&](StopCause cause) {
    return std::ranges::any_of(samples.paths, [&](const auto& path) { return path.mark.stopped == cause; });
  };
  if (stopped_by(StopCause::backlog)) {
    notices.push_back(
        {"backlog_limit",
         fmt::format("sending stopped after {} messages: subscribers fell too far behind", counts.sent),
         "Lower --rate or --size, or raise --max-backlog."});
  } else if (stopped_by(StopCause::max_time)) {
    notices.push_back(
        {"time_limit",
         fmt::format("sending stopped after {} messages: the publisher ran out of time", counts.sent),
         "Lower --rate or --size, or raise --max-time."});
  } else if (latency_keeps_growing(samples)) {
    notices.push_back({"overloaded",
                       "a queue built up and did not clear, so latency depends on the length of the trial",
                       "Lower --rate or --size; mwbench capacity finds the rate that holds."});
  }
  if (outcome.foreign_messages > 0) {
    notices.push_back(
        {"foreign_messages",
         fmt::format(
             "{} messages that this trial did not send, or that were damaged past recognition, were ignored",
             outcome.foreign_messages),
         "Use a queue or topic_prefix that nothing else writes to."});
  }
  return notices;
}

}  // namespace mwbench
