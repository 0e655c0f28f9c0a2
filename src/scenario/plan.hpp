#pragma once

#include <memory>

#include "scenario/budget.hpp"
#include "scenario/expansion.hpp"
#include "scenario/host_plan.hpp"

namespace mwbench {

/// Priming only has to run the code, so its messages are small.
inline constexpr std::uint64_t priming_size = 64;

/// Traffic of one shape. It is a trial for each of `sizes`, back to back.
struct Stream {
  std::string name;
  Settings settings;
  std::vector<std::uint64_t> sizes;
  Budget budget;
  Workload workload;
  Traits traits;

  Settings settings_of(std::size_t step) const;
};

/// One set of processes, and the streams that they carry at once.
struct Deployment {
  std::string scenario;
  std::shared_ptr<const Variant> variant;
  /// Counted from 1.
  std::size_t repeat = 1;
  /// Only a single one can have several sizes.
  std::vector<Stream> streams;
  std::uint64_t seed = 0;

  /// For the settings that are not a stream's own, such as priority and timeout.
  const Settings& method() const { return streams.front().settings; }
  std::size_t steps() const { return streams.front().sizes.size(); }
  /// Why it cannot run, or nothing. Without one of its streams the others would measure something else.
  std::string unsupported() const;
  bool skipped() const { return !unsupported().empty(); }
  Seats seats() const;
  /// What covers all streams.
  Workload workload() const;
  /// Warm-up and measuring, where a rate or duration fixes them.
  std::optional<Duration> planned_time() const;
};

using Plan = std::vector<Deployment>;

/// Checks everything that can be checked without the machine, and throws a UsageError for the first
/// fault. Each round of repeats visits the transports in an order drawn from `seed`.
Plan make_plan(const std::vector<Scenario>& scenarios, const Registry& registry, std::size_t repeats,
               std::uint64_t seed, const HostPlan& hosts = {});

std::size_t count_trials(const Plan& plan);

/// Changes with any setting, option or budget of any trial, and holds no secret.
std::string digest_of(const Plan& plan, const HostPlan& hosts);

}  // namespace mwbench
