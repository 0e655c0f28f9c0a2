#include "runner/outcome.hpp"

namespace mwbench {

std::optional<int> Outcome::priority() const {
  if (processes.empty()) return std::nullopt;
  const auto lowest =
      std::ranges::min(std::span(processes).first(placement.workers.size()), {}, &ProcessRecord::priority);
  return lowest.policy == "fifo" ? std::optional(lowest.priority) : std::nullopt;
}

bool Outcome::placed_as_planned() const {
  for (std::size_t worker = 0; worker < placement.workers.size(); ++worker) {
    if (!std::ranges::is_permutation(placement.workers[worker], processes.at(worker).cpus)) return false;
  }
  return true;
}

}  // namespace mwbench
