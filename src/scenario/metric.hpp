#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mwbench {

struct Percentile {
  std::string_view name;
  /// Whole, so that ranks are exact.
  std::uint64_t per_10000;

  /// The nearest rank, counted from 1.
  std::uint64_t rank_among(std::uint64_t count) const { return (per_10000 * count + 9'999) / 10'000; }
  /// With fewer samples it is merely the largest of them.
  bool supported_by(std::uint64_t count) const { return rank_among(count) < count; }
};

inline constexpr std::array<Percentile, 7> percentiles{{{"p25", 2500},
                                                        {"p50", 5000},
                                                        {"p75", 7500},
                                                        {"p90", 9000},
                                                        {"p99", 9900},
                                                        {"p99_9", 9990},
                                                        {"p99_99", 9999}}};

/// One figure of a trial, named as in summary.json.
struct Metric {
  /// "messages", "throughput", or a series such as "rtt_ns". Empty for the series that gates read
  /// by default: round trips in an echo, and latency otherwise.
  std::string group;
  std::string name;

  bool is_time() const { return group != "messages" && group != "throughput"; }
  /// Null unless it is one.
  const Percentile* percentile() const;
  /// Such as "p99.9" or "transit.mean".
  std::string text() const;
};

std::vector<std::string> count_names();
std::vector<std::string> throughput_names();
/// Without their "_ns".
std::vector<std::string> series_names();
std::vector<std::string> statistic_names();

/// p99, p99.9, transit.mean, lost, received_per_s.
Metric parse_metric(std::string_view text);

}  // namespace mwbench
