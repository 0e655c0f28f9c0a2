#include "analysis/measure.hpp"

#include "analysis/statistics.hpp"

namespace mwbench {
namespace {

/// One buffer serves every series in turn, which keeps the heap at 8 bytes a sample.
class SeriesBuffer {
 public:
  explicit SeriesBuffer(std::size_t capacity) { values_.reserve(capacity); }

  std::optional<Statistics> statistics(std::span<const PathSamples> paths, Series series) {
    values_.clear();
    std::vector<std::size_t> ends;
    for (const auto& path : paths) {
      // A message is sent once, however many receive it.
      if (series == Series::send_lag && path.subscriber > 0) continue;
      for (std::size_t index = 0; index < path.departures.size(); ++index) {
        if (const auto value = path.value(series, index)) values_.push_back(value->count());
      }
      ends.push_back(values_.size());
    }
    return statistics_of(values_, ends);
  }

 private:
  std::vector<std::int64_t> values_;
};

Counts counts_of(const PathSamples& path, const Settings& settings) {
  auto counts = path.delivered().counts();
  counts.unsent = settings.count_of(settings.length).value_or(counts.sent) - counts.sent;
  return counts;
}

Counts total_counts(const TrialSamples& samples) {
  Counts total;
  for (const auto& path : samples.paths) {
    const auto counts = counts_of(path, samples.settings);
    if (path.subscriber == 0) {
      total.sent += counts.sent;
      total.unsent += counts.unsent;
    }
    for (const auto member : {&Counts::expected, &Counts::received, &Counts::lost, &Counts::duplicated,
                              &Counts::reordered, &Counts::corrupt}) {
      total.*member += counts.*member;
    }
  }
  return total;
}

Throughput throughput_of(const TrialSamples& samples, const Counts& counts) {
  if (counts.sent == 0) return {};
  auto first_sent = TimePoint::max();
  for (const auto& path : samples.paths) {
    if (!path.departures.empty()) first_sent = std::min(first_sent, path.departures.front().sent);
  }
  Duration sending{1};
  Duration receiving{1};
  for (const auto& path : samples.paths) {
    const auto sent = path.departures.size();
    if (sent == 0) continue;
    const auto& last = path.departures.back();
    const auto origin = path.schedule ? path.mark.origin : first_sent;
    if (path.schedule) {
      // Each paced message stands for one period, the last one too.
      const auto planned = path.schedule->end_of(sent) - origin;
      // Uneven arrivals can leave the last message time to spare.
      const auto spare = path.schedule->end_of(sent - 1) - path.due(sent - 1);
      sending =
          std::max(sending, planned + std::max(0ns, last.sent - path.due(sent - 1) - std::max(0ns, spare)));
      receiving = std::max(receiving, planned);
    } else {
      sending = std::max(sending, last.done - origin);
      receiving = std::max(receiving, sending);
    }
    if (const auto received = path.delivered().counts().received; received > 0) {
      receiving = std::max(receiving, path.delivered().nth(received - 1).at - origin);
    }
  }
  const double received_per_s = static_cast<double>(counts.received) / to_seconds(receiving);
  return {static_cast<double>(counts.sent) / to_seconds(sending), received_per_s,
          received_per_s * static_cast<double>(samples.settings.size)};
}

// A queue that never empties lifts even the best latency of each fifth. A stall that clears does
// not, since the messages due during it wait less and less.
bool keeps_growing(const PathSamples& path, const Arrivals& arrivals, bool inherits_queue) {
  const auto sent = path.departures.size();
  // Within a burst latency always grows, so each part is made of whole bursts.
  const auto bursts = (sent + arrivals.burst - 1) / arrivals.burst;
  const auto parts = std::min<std::size_t>(5, bursts);
  if (sent < 10 || parts < 2) return false;
  std::vector<std::optional<Duration>> best(parts);
  for (std::size_t index = 0; index < sent; ++index) {
    const auto value = path.value(path.back ? Series::rtt : Series::latency, index);
    auto& lowest = best[index / arrivals.burst * parts / bursts];
    if (value && (!lowest || value < lowest)) lowest = value;
  }
  const auto growth = std::max<Duration>(path.schedule->end_of(1) - path.mark.origin, 500us);
  const auto grew = [&](std::size_t part) {
    return best[part] && best[part - 1] && *best[part] - *best[part - 1] > growth;
  };
  const bool stays_queued =
      inherits_queue && best.front() && best.back() > std::max(*best.front() / 2, 2 * growth);
  return stays_queued || (grew(parts - 1) && (parts == 2 || grew(parts - 2)));
}

}  // namespace

Figures figures_of(const TrialSamples& samples) {
  const auto& settings = samples.settings;
  Figures figures{.messages = total_counts(samples)};
  figures.throughput = throughput_of(samples, figures.messages);

  SeriesBuffer buffer(figures.messages.expected);
  const auto latency_and_rtt = [&](std::span<const PathSamples> paths, auto& into) {
    into.latency_ns = buffer.statistics(paths, Series::latency);
    if (settings.echo()) into.rtt_ns = buffer.statistics(paths, Series::rtt);
  };
  latency_and_rtt(samples.paths, figures);
  figures.transit_ns = settings.rate ? buffer.statistics(samples.paths, Series::transit) : figures.latency_ns;
  figures.send_lag_ns = buffer.statistics(samples.paths, Series::send_lag);
  for (const auto& path : samples.paths) {
    figures.by_path.push_back({path.pair, path.publisher, path.subscriber, counts_of(path, settings),
                               figures.latency_ns, figures.rtt_ns});
    if (samples.paths.size() > 1) latency_and_rtt({&path, 1}, figures.by_path.back());
  }
  return figures;
}

bool latency_keeps_growing(const TrialSamples& samples) {
  return samples.settings.rate && std::ranges::any_of(samples.paths, [&](const PathSamples& path) {
           return keeps_growing(path, samples.settings.arrivals, samples.follows_overload);
         });
}

LateSends late_sends(const TrialSamples& samples, Duration tolerance) {
  LateSends late;
  const auto watermark = samples.settings.watermark.value_or(UINT64_MAX);
  for (const auto& path : samples.paths) {
    if (!path.schedule || path.subscriber > 0) continue;
    // Messages that fall due while the sender catches up share the cause of the first.
    bool held = false;
    bool catching_up = false;
    for (std::size_t index = 0; index < path.departures.size(); ++index) {
      const auto due = path.due(index);
      const auto lag = path.departures[index].sent - due;
      if (lag > tolerance && !catching_up) {
        const auto* reply = index >= watermark ? path.back->first(index - watermark) : nullptr;
        const auto free_at =
            index == 0 ? due : std::max(path.departures[index - 1].done, reply ? reply->at : due);
        held = free_at - due > lag / 2;
      }
      catching_up = lag > tolerance && index + 1 < path.departures.size() &&
                    path.departures[index].sent > path.due(index + 1);
      if (lag > tolerance) ++(held ? late.held_by_middleware : late.woken_late);
    }
  }
  return late;
}

}  // namespace mwbench
