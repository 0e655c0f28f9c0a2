#include "runner/resume.hpp"

#include <fmt/format.h>

#include <set>

#include "runner/trial_record.hpp"

namespace mwbench {
namespace {

using Key = std::tuple<std::string, std::string, std::string, std::size_t, Fields>;

Key key_of(const Trial& trial) {
  return {trial.scenario, trial.stream, trial.label, trial.repeat, trial.settings};
}

void check_alike(const Summary& saved, const Summary& fresh) {
  if (saved.plan_digest != fresh.plan_digest) {
    throw UsageError(
        "--resume: the folder holds a run with another plan; give the same scenarios, transports, "
        "settings, budget, repeats and seed");
  }
  for (const auto& [name, value] : fresh.environment) {
    // It moves by a few pages from boot to boot.
    if (name == "memory_bytes" || text_in(saved.environment, name) == to_text(value)) continue;
    throw UsageError(
        fmt::format("--resume: the conditions differ: {} was \"{}\" and is now \"{}\"; start a new run", name,
                    text_in(saved.environment, name), to_text(value)));
  }
}

}  // namespace

Plan unfinished_part(const Plan& plan, const Summary& fresh, ResultFolder& folder) {
  check_alike(folder.summary(), fresh);
  std::set<Key> finished;
  for (const auto& trial : folder.summary().trials) {
    if (trial.status != Status::interrupted) finished.insert(key_of(trial));
  }
  Plan rest;
  for (const auto& deployment : plan) {
    std::vector<Key> keys;
    for (std::size_t stream = 0; stream < deployment.streams.size(); ++stream) {
      for (std::size_t step = 0; step < deployment.steps(); ++step) {
        keys.push_back(key_of(trial_outline(deployment, stream, step)));
      }
    }
    if (std::ranges::all_of(keys, [&](const Key& key) { return finished.contains(key); })) continue;
    // The steps of a ramp, and streams, bear on each other, so all are run again.
    for (const auto& key : keys) finished.erase(key);
    rest.push_back(deployment);
  }
  folder.forget([&](const Trial& trial) { return !finished.contains(key_of(trial)); });
  return rest;
}

}  // namespace mwbench
