#include "analysis/join.hpp"

namespace mwbench {

Join::Join(std::span<const Arrival> log, std::uint64_t first_seq, std::size_t sent)
    : log_(log),
      in_order_(log.size() <= sent),
      counts_{.sent = sent, .expected = sent, .received = log.size()} {
  for (std::size_t i = 0; in_order_ && i < log.size(); ++i) {
    in_order_ = log[i].seq == first_seq + i;
    counts_.corrupt += log[i].corrupt;
  }
  if (!in_order_) index_by_seq(first_seq);
  counts_.lost = sent - counts_.received;
}

void Join::index_by_seq(std::uint64_t first_seq) {
  const auto sent = counts_.sent;
  counts_.corrupt = 0;
  ranks_.assign(sent, none);
  places_.reserve(std::min<std::size_t>(sent, log_.size()));
  std::uint64_t highest = 0;
  for (std::size_t place = 0; place < log_.size(); ++place) {
    const auto& arrival = log_[place];
    const std::uint64_t index = std::uint64_t{arrival.seq} - first_seq;
    if (index >= sent) continue;
    if (ranks_[index] == none) {
      ranks_[index] = static_cast<std::uint32_t>(places_.size());
      places_.push_back(static_cast<std::uint32_t>(place));
      counts_.corrupt += arrival.corrupt;
      if (index < highest) ++counts_.reordered;
      highest = std::max(highest, index);
      continue;
    }
    repeats_.resize(sent);
    if (arrival.corrupt != 0 && !corrupt(index)) {
      ++counts_.corrupt;
      repeats_[index].corrupt = 1;
    }
    ++repeats_[index].count;
    ++counts_.duplicated;
  }
  counts_.received = places_.size();
}

}  // namespace mwbench
