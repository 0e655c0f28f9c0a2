#include "analysis/budget_check.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mwbench {
namespace {

/// Takes the metric again over every expected message, not only over those that arrived.
void count_lost_as_late(const Limit& limit, const TrialSamples& samples, BudgetCheck& check) {
  const auto& metric = limit.metric;
  const auto series = series_for(metric, samples.settings.echo());
  std::vector<std::int64_t> values;
  values.reserve(samples.paths.size() * samples.paths.front().departures.size());
  std::uint64_t expected = 0;
  for (const auto& path : samples.paths) {
    if (series == Series::send_lag && path.subscriber > 0) continue;
    expected += path.departures.size();
    for (std::size_t index = 0; index < path.departures.size(); ++index) {
      if (const auto value = path.value(series, index)) values.push_back(value->count());
    }
  }
  const auto lost = expected - values.size();
  const auto* percentile = metric.percentile();
  if (percentile != nullptr || metric.name == "max" || metric.name == "mean") {
    check.messages_over = lost + std::ranges::count_if(values, [&](auto value) {
                            return !limit.allows(static_cast<double>(value));
                          });
  }
  if (lost > 0 && metric.name != "min") {
    const auto rank = percentile != nullptr ? percentile->rank_among(expected) : expected;
    if (rank > values.size()) {
      check.value.reset();
      check.verdict = Verdict::missed;
      check.reason = fmt::format("{} lost, and a lost message is infinitely late", lost);
      return;
    }
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(rank - 1);
    std::ranges::nth_element(values, place);
    check.value = *place;
  }
  if (percentile != nullptr && !percentile->supported_by(expected)) {
    check.reason = fmt::format("{} samples are too few for {}", expected, metric.text());
  }
}

/// What a share is taken of. A message is sent once, however many expect it.
std::uint64_t whole_for(const Metric& metric, const Counts& counts) {
  return metric.name == "sent" || metric.name == "unsent" ? counts.sent + counts.unsent : counts.expected;
}

bool within_clock_error(const Limit& limit, const TrialSamples& samples, double value) {
  return samples.clock_error && depends_on_two_clocks(limit.metric, samples.settings.echo()) &&
         std::abs(value - limit.bound) <= static_cast<double>(samples.clock_error->count());
}

}  // namespace

BudgetCheck check_limit(const Limit& limit, const TrialSamples& samples, const Figures& figures) {
  auto absolute = limit;
  if (limit.share) absolute.bound *= static_cast<double>(whole_for(limit.metric, figures.messages));
  BudgetCheck check{.limit = limit.text,
                    .metric = limit.metric.text(),
                    .bound = absolute.bound,
                    .value = value_of(figures, limit.metric, samples.settings.echo())};
  if (limit.metric.is_time()) count_lost_as_late(limit, samples, check);
  if (!check.value) {
    if (check.reason.empty()) check.reason = "it was not measured";
    return check;
  }
  if (check.reason.empty() && within_clock_error(limit, samples, *check.value)) {
    check.reason = "it is closer to the limit than the error of the hosts' clocks";
  }
  const bool allowed = absolute.allows(*check.value);
  if (check.reason.empty()) check.verdict = allowed ? Verdict::held : Verdict::missed;
  if (check.bound > 0) check.margin = (allowed ? 1 : -1) * std::abs(*check.value - check.bound) / check.bound;
  return check;
}

}  // namespace mwbench
