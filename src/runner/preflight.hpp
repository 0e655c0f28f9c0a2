#pragma once

#include <filesystem>

#include "results/samples_file.hpp"
#include "runner/hosts.hpp"

namespace mwbench {

/// What a plan will take, as far as rates, counts and durations tell.
struct Estimate {
  Duration time{};
  std::uint64_t sample_bytes = 0;
  /// Trials whose time, or whose number of samples, depends on the middleware's speed.
  std::size_t open_in_time = 0;
  std::size_t open_in_samples = 0;
};

Estimate estimate(const Plan& plan, SampleFormat format);

/// Throws a UsageError for a missing broker or address, a CPU that is not allowed, or too little memory or
/// too few file descriptors. With `strict`, also for a privilege that is missing.
void check_machine(const Plan& plan, const Hosts& hosts, bool strict);

/// `folder` need not exist yet.
void check_disk(const Plan& plan, SampleFormat format, std::filesystem::path folder);

}  // namespace mwbench
