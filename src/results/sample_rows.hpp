#pragma once

#include "analysis/trial_samples.hpp"

namespace mwbench {

inline constexpr std::array<std::string_view, 17> sample_columns{
    "pair",    "publisher",       "subscriber",      "seq",         "size",
    "due_ns",  "sent_ns",         "received_ns",     "returned_ns", "latency_ns",
    "rtt_ns",  "publish_call_ns", "receive_call_ns", "in_flight",   "copies",
    "corrupt", "arrival_index"};

/// A cell whose time does not exist.
inline constexpr std::int64_t no_value = INT64_MIN;

/// One expected delivery, in the order of `sample_columns`.
struct SampleRow {
  std::int64_t pair, publisher, subscriber, seq, size, due_ns, sent_ns, received_ns, returned_ns, latency_ns,
      rtt_ns, publish_call_ns, receive_call_ns, in_flight, copies, corrupt, arrival_index;
};
using SampleCells = std::array<std::int64_t, sample_columns.size()>;
static_assert(sizeof(SampleRow) == sizeof(SampleCells));

/// Calls `visit` with each row, in the order of the samples file.
template <typename Visit>
void for_each_row(const TrialSamples& samples, Visit visit) {
  const auto whole = [](std::size_t number) { return static_cast<std::int64_t>(number); };
  const auto since = [](TimePoint from, const Arrival* arrival) {
    return arrival == nullptr ? no_value : (arrival->at - from).count();
  };
  for (const auto& path : samples.paths) {
    const auto& delivered = path.delivered();
    std::size_t arrived = 0;
    for (std::size_t index = 0; index < path.departures.size(); ++index) {
      const auto [sent, done] = path.departures[index];
      const auto due = path.due(index);
      const auto* received = path.forward.first(index);
      const auto* returned = path.back ? path.back->first(index) : nullptr;
      const bool lost = (path.back ? returned : received) == nullptr;
      const bool polled = received != nullptr && received->called != TimePoint();
      while (arrived < std::min(index, delivered.counts().received) && delivered.nth(arrived).at <= sent)
        ++arrived;
      visit(SampleRow{.pair = whole(path.pair),
                      .publisher = whole(path.publisher),
                      .subscriber = whole(path.subscriber),
                      .seq = whole(index),
                      .size = whole(samples.settings.size),
                      .due_ns = (due - samples.start).count(),
                      .sent_ns = (sent - samples.start).count(),
                      .received_ns = since(samples.start, received),
                      .returned_ns = since(samples.start, returned),
                      .latency_ns = since(due, received),
                      .rtt_ns = since(due, returned),
                      .publish_call_ns = (done - sent).count(),
                      .receive_call_ns = polled ? since(received->called, received) : no_value,
                      .in_flight = whole(index + 1 - arrived),
                      .copies = lost ? 0 : whole(delivered.copies(index)),
                      .corrupt = !lost && delivered.corrupt(index) ? 1 : 0,
                      .arrival_index = lost ? no_value : whole(delivered.rank(index))});
    }
  }
}

}  // namespace mwbench
