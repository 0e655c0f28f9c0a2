#pragma once

#include <span>
#include <vector>

#include "analysis/figures.hpp"
#include "worker/samples.hpp"

namespace mwbench {

/// Matches one log of arrivals to the messages that were sent, by their index in the trial.
class Join {
 public:
  /// Arrivals numbered outside the `sent` messages from `first_seq` belong to other steps.
  Join(std::span<const Arrival> log, std::uint64_t first_seq, std::size_t sent);

  /// The first copy, or null if the message was lost.
  const Arrival* first(std::size_t index) const {
    if (in_order_) return index < log_.size() ? &log_[index] : nullptr;
    return ranks_[index] == none ? nullptr : &nth(ranks_[index]);
  }
  /// The first copy that arrived `rank`-th.
  const Arrival& nth(std::size_t rank) const { return log_[in_order_ ? rank : places_[rank]]; }

  // These are for a message that arrived.
  std::size_t rank(std::size_t index) const { return in_order_ ? index : ranks_[index]; }
  std::size_t copies(std::size_t index) const { return 1 + (repeats_.empty() ? 0 : repeats_[index].count); }
  bool corrupt(std::size_t index) const {
    return first(index)->corrupt != 0 || (!repeats_.empty() && repeats_[index].corrupt != 0);
  }

  const Counts& counts() const { return counts_; }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  struct Repeats {
    std::uint32_t count : 31;
    std::uint32_t corrupt : 1;
  };

  void index_by_seq(std::uint64_t first_seq);

  std::span<const Arrival> log_;
  /// The usual case, which needs no tables.
  bool in_order_ = true;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::uint32_t> places_;
  std::vector<Repeats> repeats_;
  Counts counts_;
};

}  // namespace mwbench
