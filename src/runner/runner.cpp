#include "runner/runner.hpp"

#include "runner/trial_record.hpp"

namespace mwbench {
namespace {

/// Whether a deployment that ended early did so before this step had sent everything.
bool cut_short(const StreamLogs& steps, std::size_t step, const Outcome& outcome) {
  const auto interrupted = [](const SourceLogs& source) {
    return !source.mark.begun || source.mark.stopped == StopCause::interrupt;
  };
  if (!outcome.logs_complete || std::ranges::any_of(steps[step], interrupted)) return true;
  if (outcome.accounts && !outcome.failure) return false;
  return step + 1 == steps.size() ||
         !std::ranges::all_of(steps[step + 1], [](const SourceLogs& source) { return source.mark.begun; });
}

}  // namespace

Runner::Runner(ResultFolder& folder, Hosts& hosts, bool strict)
    : folder_(folder), hosts_(hosts), strict_(strict) {
  hosts.local().save_in(folder);
}

void Runner::run(const Deployment& deployment, const ShowActivity& show) {
  if (deployment.skipped()) {
    for (std::size_t stream = 0; stream < deployment.streams.size(); ++stream) {
      folder_.add(trial_outline(deployment, stream, 0));
    }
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
  DeploymentRun run(deployment, hosts_, show);
  auto outcome = run.run();
  show("saving", 1);
  if (!outcome.logs.empty()) {
    replace_file(folder_.log_file(folder_.next_name(deployment.scenario + " " + deployment.variant->label)),
                 outcome.logs);
  }
  const auto streams = run.collect();
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    outcome.add_sending(deployment.streams[stream], streams[stream]);
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    save(deployment, stream, outcome, streams[stream]);
  hosts_.local().ask(Forget{});
}

void Runner::save(const Deployment& deployment, std::size_t stream, const Outcome& outcome,
                  const StreamLogs& steps) {
  for (std::size_t step = 0; step < steps.size(); ++step) {
    TrialSamples samples(deployment.streams[stream].settings_of(step), steps[step]);
    samples.follows_overload = step > 0 && folder_.summary().trials.back().status == Status::overloaded;
    // Streams count from one start, so that their samples can be laid side by side.
    if (steps.size() == 1) {
      for (const auto& sending : outcome.sending) samples.start = std::min(samples.start, sending.first);
    }
    samples.clock_error = outcome.clock_errors[stream];
    auto trial =
        trial_record(deployment, stream, step, outcome, samples, cut_short(steps, step, outcome), strict_);
    try {
      folder_.save_samples(trial, samples);
    } catch (const Failure& error) {
      trial.status = std::min(trial.status, Status::failed);
      trial.notices.push_back({"samples_not_saved", error.what(),
                               "Free some space, choose another --out, or pass --format none."});
    }
    if (trial.status < Status::overloaded) discard_broker(outcome);
    folder_.add(std::move(trial));
  }
}

void Runner::discard_broker(const Outcome& outcome) {
  try {
    if (outcome.seating.broker_host) hosts_[*outcome.seating.broker_host].ask(DiscardBroker{});
  } catch (const HostLost&) {
    // Its brokers end with it.
    return;
  }
}

}  // namespace mwbench
