#include "runner/runner.hpp"

#include "runner/trial_record.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

/// Whether a deployment that ended early did so before this step had sent everything.
bool cut_short(const std::vector<std::vector<PairLogs>>& steps, std::size_t step, const Outcome& outcome) {
  const auto interrupted = [](const PairLogs& pair) {
    return !pair.mark.begun || pair.mark.stopped == StopCause::interrupt;
  };
  if (std::ranges::any_of(steps[step], interrupted)) return true;
  if (outcome.accounts && !outcome.failure) return false;
  return step + 1 == steps.size() ||
         !std::ranges::all_of(steps[step + 1], [](const PairLogs& pair) { return pair.mark.begun; });
}

}  // namespace

Fields describe_environment() {
  auto facts = host_facts();
  facts["realtime_permitted"] = priority_permitted(1);
  facts["idle_hold_permitted"] = static_cast<bool>(hold_idle_states());
  return facts;
}

Runner::Runner(ResultFolder& folder, Topology topology, bool strict, const Registry& registry)
    : folder_(folder), topology_(std::move(topology)), strict_(strict), brokers_(folder) {
  for (const auto& adapter : registry.adapters) {
    if (adapter.sweep != nullptr) adapter.sweep();
  }
}

void Runner::run(const Deployment& deployment, const ShowActivity& show) {
  if (deployment.skipped()) {
    folder_.add(trial_outline(deployment, 0));
  } else {
    measure(deployment, show);
  }
  // Once a summary of thousands of trials takes long to write, writing it stays a tenth of the run.
  const auto began = Clock::now();
  if (began < next_save_) return;
  folder_.save();
  const auto spent = Clock::now() - began;
  if (spent > 20ms || deployment.skipped()) next_save_ = began + 10 * std::min<Duration>(spent, 5s);
}

void Runner::measure(const Deployment& deployment, const ShowActivity& show) {
  DeploymentRun run(deployment, topology_, folder_, show);
  const auto outcome = run.run(brokers_);
  show("saving", 1);
  const auto steps = run.collect();
  for (std::size_t step = 0; step < steps.size(); ++step) {
    TrialSamples samples(deployment.settings_of(step), steps[step]);
    samples.follows_overload = step > 0 && folder_.summary().trials.back().status == Status::overloaded;
    auto trial = trial_record(deployment, step, outcome, samples, cut_short(steps, step, outcome), strict_);
    try {
      folder_.save_samples(trial, samples);
    } catch (const Failure& error) {
      trial.status = std::min(trial.status, Status::failed);
      trial.notices.push_back({"samples_not_saved", error.what(),
                               "Free some space, choose another --out, or pass --format none."});
    }
    if (trial.status < Status::overloaded) brokers_.discard_active();
    folder_.add(std::move(trial));
  }
}

}  // namespace mwbench
