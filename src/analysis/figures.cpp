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

Series series_for(const Metric& metric, bool echo) {
  if (metric.group == "rtt_ns" || (metric.group.empty() && echo)) return Series::rtt;
  if (metric.group == "transit_ns") return Series::transit;
  return metric.group == "send_lag_ns" ? Series::send_lag : Series::latency;
}

const std::optional<Statistics>& series_of(const Figures& figures, Series series) {
  static constexpr std::array members{&Figures::latency_ns, &Figures::transit_ns, &Figures::send_lag_ns,
                                      &Figures::rtt_ns};
  return figures.*members.at(static_cast<std::size_t>(series));
}

bool depends_on_two_clocks(const Metric& metric, bool echo) {
  const auto series = series_for(metric, echo);
  // Jitter is a difference on one path, from which the offset cancels.
  return metric.is_time() && (series == Series::latency || series == Series::transit) &&
         metric.name != "jitter";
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
  const auto& series = series_of(figures, series_for(metric, echo));
  return series ? statistic_of(*series, metric) : std::nullopt;
}

}  // namespace mwbench
