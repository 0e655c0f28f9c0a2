#include "analysis/figures.hpp"

#include <map>

namespace mwbench {
namespace {

std::optional<double> statistic_of(const Statistics& series, const Metric& metric) {
  if (const auto* percentile = metric.percentile()) {
    return series.*percentile_members.at(percentile - percentiles.data());
  }
  if (metric.name == "min") return series.min;
  if (metric.name == "max") return series.max;
  if (metric.name == "mean") return series.mean;
  if (metric.name == "stddev") return series.stddev;
  return metric.name == "jitter" ? series.jitter : series.mean_deviation;
}

}  // namespace

std::string series_name(const Metric& metric, bool echo) {
  if (!metric.group.empty()) return metric.group;
  return echo ? "rtt_ns" : "latency_ns";
}

const std::optional<Statistics>& series_of(const Figures& figures, std::string_view name) {
  if (name == "rtt_ns") return figures.rtt_ns;
  if (name == "transit_ns") return figures.transit_ns;
  return name == "send_lag_ns" ? figures.send_lag_ns : figures.latency_ns;
}

std::optional<double> value_of(const Figures& figures, const Metric& metric, bool echo) {
  static const std::map<std::string_view, std::uint64_t Counts::*> counts{
      {"sent", &Counts::sent},           {"unsent", &Counts::unsent},  {"expected", &Counts::expected},
      {"received", &Counts::received},   {"lost", &Counts::lost},      {"duplicated", &Counts::duplicated},
      {"reordered", &Counts::reordered}, {"corrupt", &Counts::corrupt}};
  if (metric.group == "messages") return figures.messages.*counts.at(metric.name);
  if (metric.name == "sent_per_s") return figures.throughput.sent_per_s;
  if (metric.name == "received_per_s") return figures.throughput.received_per_s;
  if (metric.name == "bytes_per_s") return figures.throughput.bytes_per_s;
  const auto& series = series_of(figures, series_name(metric, echo));
  return series ? statistic_of(*series, metric) : std::nullopt;
}

}  // namespace mwbench
