#include "report/comparison.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "report/wording.hpp"

namespace mwbench {
namespace {

const Metric loss{"messages", "lost"};

std::size_t repeats_with(const Entry& entry, Status status) {
  return std::ranges::count(entry.repeats, status, &Trial::status);
}

bool ran(const std::optional<Entry>& entry) {
  return entry && repeats_with(*entry, Status::skipped) < entry->repeats.size();
}

bool any_counted(const Entry& entry, std::uint64_t Counts::* count) {
  return std::ranges::any_of(entry.repeats, [&](const Trial* trial) {
    return trial->measured() && trial->figures.messages.*count > 0;
  });
}

/// "failed in 2 of 10 repeats: the connection broke".
std::string describe_repeats(const Entry& entry, Status status) {
  const auto& notices = (*std::ranges::find(entry.repeats, status, &Trial::status))->notices;
  const auto cause = notices.empty() || status == Status::interrupted ? "" : ": " + notices.front().message;
  return fmt::format("{} in {} of {} repeats{}", to_text(status), repeats_with(entry, status),
                     entry.repeats.size(), cause);
}

using Ruling = std::pair<Judgement, std::string>;

/// What needs no statistics: a trial that is gone, broken or mended.
std::optional<Ruling> rule_on_status(const Counterparts& pair) {
  const auto& before = pair.before;
  const auto& after = pair.after;
  if (!after) return Ruling{Judgement::regression, "missing from NEW"};
  const auto had = [&](Status status) { return before ? repeats_with(*before, status) : 0; };
  const auto has = [&](Status status) { return repeats_with(*after, status); };
  const auto now = [&](Status status) {
    return Ruling{Judgement::regression, describe_repeats(*after, status)};
  };
  for (const auto status : {Status::skipped, Status::interrupted}) {
    if (has(status) > 0) return now(status);
  }
  if (has(Status::failed) > 0) {
    const bool as_often = had(Status::failed) * after->repeats.size() >=
                          has(Status::failed) * (before ? before->repeats.size() : 1);
    if (!as_often) return now(Status::failed);
  }
  if (has(Status::lossy) > 0) {
    const bool newly_corrupt =
        any_counted(*after, &Counts::corrupt) && !(before && any_counted(*before, &Counts::corrupt));
    if (had(Status::lossy) == 0 || newly_corrupt) return now(Status::lossy);
  }
  if (has(Status::failed) > 0) {
    return Ruling{Judgement::unjudged, "as in BASE, " + describe_repeats(*after, Status::failed)};
  }
  for (const auto status : {Status::failed, Status::lossy}) {
    if (had(status) > 0 && after->worst_status() > Status::lossy) {
      return Ruling{Judgement::improvement, "BASE was " + describe_repeats(*before, status)};
    }
  }
  if (ran(before) && !before->measured()) return Ruling{Judgement::unjudged, "BASE has no whole repeat"};
  return std::nullopt;
}

bool is_change(Judgement judgement) {
  return judgement == Judgement::regression || judgement == Judgement::improvement;
}

bool is_loss(const Metric& metric) { return metric.name == loss.name; }

std::vector<Metric> metrics_for(const Counterparts& pair, const GateRules& rules) {
  auto metrics = rules.metrics;
  if (metrics.empty()) {
    metrics = {{"", "p50"}, {"", "p99"}};
    if (pair.after->first().flood()) metrics.push_back(pair.after->ranked_by());
  }
  // The times leave lost messages out, so losing the slow ones would look like a gain.
  const bool lossy = any_counted(*pair.before, &Counts::lost) || any_counted(*pair.after, &Counts::lost);
  if (lossy && std::ranges::none_of(metrics, is_loss)) metrics.push_back(loss);
  return metrics;
}

std::optional<double> gated_value(const Trial& trial, const Metric& metric) {
  if (!trial.measured()) return std::nullopt;
  const auto value = value_of(trial.figures, metric, trial.echo());
  if (!is_loss(metric)) return value;
  // In a given time, a faster sender has more messages to lose.
  return *value / std::max(1.0, static_cast<double>(trial.figures.messages.expected));
}

Evidence evidence_of(const Counterparts& pair, const Metric& metric, bool paired) {
  Evidence evidence{.higher_is_better = metric.group == "throughput" || metric.name == "sent" ||
                                        metric.name == "expected" || metric.name == "received",
                    .paired = paired};
  std::map<std::size_t, double> partners;
  for (const auto* trial : pair.before->repeats) {
    const auto value = gated_value(*trial, metric);
    if (value && paired) partners[trial->repeat] = *value;
    if (value && !paired) evidence.before.push_back(*value);
  }
  for (const auto* trial : pair.after->repeats) {
    const auto value = gated_value(*trial, metric);
    if (!value || (paired && !partners.contains(trial->repeat))) continue;
    if (paired) evidence.before.push_back(partners[trial->repeat]);
    evidence.after.push_back(*value);
  }
  return evidence;
}

/// Why the figure cannot be tested; empty if it can.
std::string obstacle_to_test(const Entry& entry, const Metric& metric, const std::vector<double>& values) {
  if (values.empty()) return "it was not measured";
  if (std::ranges::min(values) < 0) return "a value is negative, so it has no ratio";
  const auto* percentile = metric.percentile();
  for (const auto* trial : entry.repeats) {
    if (percentile == nullptr || !trial->measured()) continue;
    const auto& series = series_of(trial->figures, series_for(metric, trial->echo()));
    if (series && !percentile->supported_by(series->count)) {
      return fmt::format("{} samples are too few for {}; raise {}", series->count, metric.text(),
                         length_flag(*trial));
    }
  }
  return {};
}

GateCheck figure_check(const Counterparts& pair, const Metric& metric, bool paired) {
  GateCheck check{.before = &pair.before->first(),
                  .after = &pair.after->first(),
                  .metric = metric,
                  .evidence = evidence_of(pair, metric, paired),
                  .before_error = pair.before->clock_error(metric),
                  .after_error = pair.after->clock_error(metric)};
  check.reason = obstacle_to_test(*pair.after, metric, check.evidence.after);
  if (check.reason.empty()) check.reason = obstacle_to_test(*pair.before, metric, check.evidence.before);
  return check;
}

void add_unseen(std::vector<Difference>& known, const std::vector<Difference>& found) {
  for (const auto& difference : found) {
    if (std::ranges::count(known, difference) == 0) known.push_back(difference);
  }
}

void add_checks(Comparison& result, const Counterparts& pair) {
  const auto add = [&](const Ruling& ruling) {
    result.checks.push_back({.before = pair.before ? &pair.before->first() : nullptr,
                             .after = pair.after ? &pair.after->first() : nullptr,
                             .judgement = ruling.first,
                             .reason = ruling.second});
  };
  if (const auto ruling = rule_on_status(pair)) add(*ruling);
  if (!ran(pair.before) || !ran(pair.after)) return;
  const auto [unlike, tested] = differences_between(result.before, result.after, pair);
  add_unseen(result.differences.unlike, unlike);
  add_unseen(result.differences.tested, tested);
  if (!unlike.empty() && !result.rules.allow_different) {
    std::set<std::string> names;
    for (const auto& difference : unlike) names.insert(difference.name);
    add({Judgement::unjudged, fmt::format("unlike conditions: {}", fmt::join(names, ", "))});
  } else if (pair.before->measured() && pair.after->measured()) {
    for (const auto& metric : metrics_for(pair, result.rules)) {
      result.checks.push_back(figure_check(pair, metric, result.rules.paired));
    }
  }
}

/// A clock can be off in the same direction in every repeat, so no test rules that out.
void doubt_change_within_clock_error(GateCheck& check) {
  const double error = check.before_error.bound_ns.value_or(0) + check.after_error.bound_ns.value_or(0);
  const double change = *median_of(check.evidence.after) - *median_of(check.evidence.before);
  if (error == 0 || !is_change(check.judgement) || std::abs(change) > error) return;
  check.judgement = Judgement::inconclusive;
  check.reason = "the change is within the clock error";
}

void test_figures(Comparison& result) {
  std::vector<GateCheck*> testable;
  std::vector<Evidence> figures;
  for (auto& check : result.checks) {
    if (!check.reason.empty()) continue;
    testable.push_back(&check);
    figures.push_back(check.evidence);
  }
  const auto shifts = judge_shifts(figures, result.rules.threshold);
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    testable[i]->shift = shifts[i];
    testable[i]->judgement = shifts[i].judgement;
    doubt_change_within_clock_error(*testable[i]);
  }
}

/// A baseline has no middleware to blame. Two labels of one run shared the machine, though.
void notice_moved_baselines(Comparison& result) {
  static const std::set<std::string> baselines{"tcp", "udp", "shm"};
  if (result.before.label != result.after.label) return;
  std::set<std::string> moved;
  for (const auto& check : result.checks) {
    if (check.shift && is_change(check.judgement) && baselines.contains(check.after->transport))
      moved.insert(check.after->label);
  }
  if (moved.empty()) return;
  result.notices.push_back(
      {"machine_changed",
       fmt::format("the machine changed: a baseline, which has no middleware, moved as well ({})",
                   fmt::join(moved, "; ")),
       "Run old and new interleaved in one run, with executable= or library_path=, and compare the labels."});
}

}  // namespace

std::size_t Comparison::count(Judgement judgement) const {
  return std::ranges::count(checks, judgement, &GateCheck::judgement);
}

Judgement Comparison::judgement() const {
  return std::ranges::min_element(checks, {}, &GateCheck::judgement)->judgement;
}

bool Comparison::passes(Judgement judgement) const {
  return judgement > (rules.strict ? Judgement::inconclusive : Judgement::unjudged);
}

Comparison compare(const Side& before, const Side& after, const GateRules& rules) {
  Comparison result{before, after, rules};
  std::vector<std::string> newcomers;
  for (const auto& pair : pair_up(before, after)) {
    if (!ran(pair.before) && !ran(pair.after)) continue;
    if (!ran(pair.before)) newcomers.push_back(describe_trial(pair.after->first()));
    add_checks(result, pair);
  }
  test_figures(result);
  if (const auto& run = *after.summary; run.trials.size() < run.planned_trials) {
    result.checks.push_back(
        {.judgement = Judgement::regression,
         .reason = fmt::format("{} of {} planned trials are missing from NEW; --resume runs them",
                               run.planned_trials - run.trials.size(), run.planned_trials)});
  }
  if (result.checks.empty()) result.checks.push_back({.reason = "BASE holds no trial that ran"});

  notice_moved_baselines(result);
  if (!newcomers.empty()) {
    const auto others = newcomers.size() > 1 ? fmt::format(", and {} more", newcomers.size() - 1) : "";
    result.notices.push_back({"not_in_base", "only NEW has run " + newcomers.front() + others,
                              "It can be compared once a newer run is the BASE."});
  }
  return result;
}

}  // namespace mwbench
