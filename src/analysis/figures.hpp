#pragma once

#include <array>
#include <optional>
#include <vector>

#include "scenario/metric.hpp"

// A trial's figures, as summary.json holds them. What was not measured is absent, never 0.

namespace mwbench {

/// Nanoseconds.
struct Statistics {
  std::uint64_t count = 0;
  std::int64_t min = 0;
  std::int64_t p25 = 0;
  std::int64_t p50 = 0;
  std::int64_t p75 = 0;
  std::int64_t p90 = 0;
  std::int64_t p99 = 0;
  std::int64_t p99_9 = 0;
  std::int64_t p99_99 = 0;
  std::int64_t max = 0;
  double mean = 0;
  double stddev = 0;
  /// Needs two values on one path.
  std::optional<double> jitter;
  double mean_deviation = 0;
};

/// In the order of `percentiles`.
inline constexpr std::array percentile_members{&Statistics::p25,   &Statistics::p50, &Statistics::p75,
                                               &Statistics::p90,   &Statistics::p99, &Statistics::p99_9,
                                               &Statistics::p99_99};

/// `expected` is `received` plus `lost`. A corrupt message is also a received one.
struct Counts {
  std::uint64_t sent = 0;
  std::uint64_t unsent = 0;
  std::uint64_t expected = 0;
  std::uint64_t received = 0;
  std::uint64_t lost = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t reordered = 0;
  std::uint64_t corrupt = 0;
};

/// Totals over all publishers and all subscribers.
struct Throughput {
  std::optional<double> sent_per_s;
  std::optional<double> received_per_s;
  std::optional<double> bytes_per_s;
};

struct PathFigures {
  std::size_t pair = 0;
  std::size_t publisher = 0;
  std::size_t subscriber = 0;
  Counts messages;
  std::optional<Statistics> latency_ns;
  std::optional<Statistics> rtt_ns;
};

struct Figures {
  Counts messages;
  Throughput throughput;
  std::optional<Statistics> latency_ns;
  std::optional<Statistics> transit_ns;
  std::optional<Statistics> send_lag_ns;
  std::optional<Statistics> rtt_ns;
  std::vector<PathFigures> by_path;
};

enum class Series { latency, transit, send_lag, rtt };

/// The series that `metric`, a time, reads in a trial of this pattern.
Series series_for(const Metric& metric, bool echo);

const std::optional<Statistics>& series_of(const Figures& figures, Series series);

/// Whether an error between the publisher's and the subscriber's clock would show in it.
bool depends_on_two_clocks(const Metric& metric, bool echo);

std::optional<double> value_of(const Figures& figures, const Metric& metric, bool echo);

}  // namespace mwbench
