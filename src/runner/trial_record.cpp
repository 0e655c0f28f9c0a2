#include "runner/trial_record.hpp"

#include "analysis/measure.hpp"
#include "runner/notices.hpp"

namespace mwbench {
namespace {

Fields conditions_of(const Stream& stream, const Outcome& outcome) {
  const auto priority = outcome.priority();
  return {{"priority", priority ? Value(std::int64_t{*priority}) : Value()},
          {"pinned", stream.settings.cpus.pinned && outcome.placed_as_planned()},
          {"cpu_idle", outcome.idle_states_held ? "hold" : "allow"},
          {"memory_locked", outcome.memory_locked},
          {"guarantee", to_text(stream.traits.guarantee)},
          {"crosses_threads", stream.traits.crosses_threads},
          {"zero_copy", stream.traits.zero_copy}};
}

/// Hosts hear of a ramp's next step a round of news late, so a short step's CPU time lands in its neighbours.
bool too_short_to_account(const Trial& trial, const Outcome& outcome) {
  constexpr Duration shortest_step = 200ms;
  const auto& figures = trial.figures;
  return outcome.hosts.size() > 1 && outcome.accounts->read_at.size() > 2 &&
         static_cast<double>(figures.messages.sent) <
             figures.throughput.sent_per_s.value_or(0) * to_seconds(shortest_step);
}

void add_accounts(Trial& trial, std::size_t step, const Outcome& outcome) {
  const auto& accounts = *outcome.accounts;
  if (step + 1 >= accounts.read_at.size()) return;
  const bool has_cpu_times = !too_short_to_account(trial, outcome);
  if (has_cpu_times) trial.elapsed_s = to_seconds(accounts.read_at[step + 1] - accounts.read_at[step]);
  trial.steal_s = to_seconds(accounts.usage.steal);
  for (std::size_t i = 0; i < trial.processes.size(); ++i) {
    auto& record = trial.processes[i];
    const auto total = [&](auto member_of_usage) {
      std::int64_t sum = 0;
      for (const auto member : outcome.members[i]) sum += accounts.usage.processes[member].*member_of_usage;
      return sum;
    };
    record.max_rss_bytes = total(&ProcessUsage::max_rss_bytes);
    record.involuntary_switches = total(&ProcessUsage::involuntary_switches);
    record.minor_faults = total(&ProcessUsage::minor_faults);
    record.major_faults = total(&ProcessUsage::major_faults);
    record.udp_drops = total(&ProcessUsage::udp_drops);
    if (!has_cpu_times) continue;
    Duration cpu{};
    for (const auto member : outcome.members[i]) {
      // One of a broker's helpers may have ended meanwhile.
      cpu += std::max(0ns, accounts.cpu_times[step + 1][member] - accounts.cpu_times[step][member]);
    }
    record.cpu_s = to_seconds(cpu);
    if (record.publisher)
      record.pacing_cpu_s = to_seconds(outcome.pacing_cpu[step].at(outcome.seating.seats[i]));
  }
}

Status status_from(const Notices& delivery) {
  const auto has = [&](std::string_view code) {
    return std::ranges::count(delivery, code, &Notice::code) > 0;
  };
  if (has("lost") || has("corrupt")) return Status::lossy;
  return has("overloaded") || has("backlog_limit") || has("time_limit") ? Status::overloaded : Status::ok;
}

void check_budget(Trial& trial, const Budget& budget, const TrialSamples& samples) {
  for (const auto& limit : budget) {
    auto& check = trial.budget.emplace_back(check_limit(limit, samples, trial.figures));
    if (trial.status == Status::overloaded && check.verdict != Verdict::missed) {
      check.verdict = Verdict::missed;
      check.margin.reset();
      check.reason = "the trial was overloaded";
    } else if (check.verdict == Verdict::held &&
               std::ranges::count(trial.notices, "load_stopped", &Notice::code) > 0) {
      check.verdict = Verdict::unjudged;
      check.reason = "another stream was stopped early";
    }
  }
}

}  // namespace

Trial trial_outline(const Deployment& deployment, std::size_t stream, std::size_t step) {
  Trial trial{.scenario = deployment.scenario,
              .stream = deployment.streams[stream].name,
              .transport = deployment.variant->adapter->name,
              .label = deployment.variant->label,
              .repeat = deployment.repeat,
              .settings = to_fields(deployment.streams[stream].settings_of(step)),
              .options = deployment.variant->public_options()};
  if (deployment.skipped()) {
    trial.status = Status::skipped;
    trial.notices.push_back(
        {"unsupported", deployment.unsupported(), "Change the setting, or leave this transport out."});
  }
  return trial;
}

Trial trial_record(const Deployment& deployment, std::size_t stream, std::size_t step, const Outcome& outcome,
                   const TrialSamples& samples, bool cut_short, bool strict) {
  auto trial = trial_outline(deployment, stream, step);
  const auto& own = deployment.streams[stream];
  trial.effective = outcome.effective;
  trial.versions = outcome.versions;
  trial.processes = outcome.processes;
  trial.hosts = outcome.hosts;
  if (samples.clock_error) trial.clock_error_ns = samples.clock_error->count();
  trial.figures = figures_of(samples);
  if (outcome.accounts) add_accounts(trial, step, outcome);
  const auto& counts = trial.figures.messages;
  const auto add = [&](const Notices& notices) {
    trial.notices.insert(trial.notices.end(), notices.begin(), notices.end());
  };

  // Messages that were under way when the deployment ended leave even an earlier step unfinished.
  if ((outcome.interrupted || outcome.failure) && (cut_short || counts.lost > 0)) {
    trial.status = outcome.interrupted ? Status::interrupted : Status::failed;
    if (!outcome.interrupted) add({*outcome.failure});
  } else if (counts.received == 0 && counts.sent > 0) {
    trial.status = Status::failed;
    add({{"nothing_arrived", "probes passed, but none of the measured messages arrived",
          "Check the middleware's limits on size and rate, and the result folder's logs/."}});
  } else {
    const auto delivery = delivery_notices(own, outcome, samples, counts);
    trial.status = status_from(delivery);
    add(delivery);
    add(load_notices(outcome, stream));
  }
  if (trial.processes.empty()) return trial;

  trial.conditions = conditions_of(own, outcome);
  const auto shortfalls = shortfall_notices(own.settings, outcome, samples.start);
  if (strict && !shortfalls.empty()) trial.status = std::min(trial.status, Status::failed);
  add(shortfalls);
  add(setup_notices(own, outcome));
  add(tail_notices(outcome, samples, trial));
  if (trial.measured()) check_budget(trial, own.budget, samples);
  return trial;
}

}  // namespace mwbench
