#include "report/ranking.hpp"

#include <cmath>
#include <tuple>

namespace mwbench {
namespace {

/// Lower is better.
std::optional<double> cost_of(const Entry& entry) {
  const auto value = entry.median(entry.ranked_by());
  if (entry.worst_status() != Status::ok || !value) return std::nullopt;
  if (!entry.first().flood()) return value;
  return *value > 0 ? std::optional(1 / *value) : std::nullopt;
}

void rank_entries(Case& one_case) {
  auto& entries = one_case.entries;
  double best = INFINITY;
  for (const auto& entry : entries) best = std::min(best, cost_of(entry).value_or(best));
  for (auto& entry : entries) {
    // The clock error can take a one-way time below zero, and then nothing has a ratio to it.
    if (const auto cost = cost_of(entry); cost && best > 0) entry.factor = *cost / best;
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::pair(-static_cast<int>(entry.worst_status()), cost_of(entry).value_or(INFINITY));
  });
}

void arrange(Section& section) {
  for (const std::string name : {"publishers", "subscribers", "pairs", "watermark", "rate", "size"}) {
    const auto differs = [&](const Case& other) {
      return number_in(other.settings(), name) != number_in(section.cases.front().settings(), name);
    };
    if (std::ranges::any_of(section.cases, differs)) section.varying.push_back(name);
  }
  for (auto name = section.varying.rbegin(); name != section.varying.rend(); ++name) {
    std::ranges::stable_sort(section.cases, {}, [&](const Case& one) {
      return number_in(one.settings(), *name).value_or(INFINITY);
    });
  }
  std::ranges::for_each(section.cases, rank_entries);
}

}  // namespace

std::string variant_name(const std::string& label, bool zero_copy) {
  return zero_copy ? label + " (zero-copy)" : label;
}

std::string variant_name(const Trial& trial) { return variant_name(trial.label, is_zero_copy(trial)); }

bool is_zero_copy(const Trial& trial) { return text_in(trial.conditions, "zero_copy") == "true"; }

bool among_streams(const Trial& trial) { return number_in(trial.settings, "streams") > 1; }

bool Entry::zero_copy() const {
  return std::ranges::any_of(repeats, [](const Trial* trial) { return is_zero_copy(*trial); });
}

Status Entry::worst_status() const { return std::ranges::min(repeats, {}, &Trial::status)->status; }

bool Entry::measured() const { return std::ranges::any_of(repeats, &Trial::measured); }

std::vector<const Trial*> Entry::shown_repeats() const {
  auto shown = repeats;
  if (measured()) std::erase_if(shown, [](const Trial* trial) { return !trial->measured(); });
  return shown;
}

bool Entry::lost_any() const { return values({"messages", "lost"}).back() > 0; }

bool Entry::load_ended_early() const {
  return std::ranges::any_of(repeats, [](const Trial* trial) {
    return std::ranges::any_of(trial->notices, [](const Notice& notice) {
      return notice.code == "load_stopped" || notice.code == "load_ended";
    });
  });
}

bool Entry::too_few_samples(const Metric& metric) const {
  const auto* percentile = metric.percentile();
  return percentile != nullptr && std::ranges::any_of(shown_repeats(), [&](const Trial* trial) {
           const auto& series = series_of(trial->figures, series_for(metric, trial->echo()));
           return series && !percentile->supported_by(series->count);
         });
}

ClockError Entry::clock_error(const Metric& metric) const {
  ClockError error;
  for (const auto* trial : shown_repeats()) error.add(clock_error_of(*trial, metric));
  return error;
}

std::vector<double> Entry::values(const Metric& metric) const {
  std::vector<double> found;
  for (const auto* trial : shown_repeats()) {
    if (const auto value = value_of(trial->figures, metric, trial->echo())) found.push_back(*value);
  }
  std::ranges::sort(found);
  return found;
}

std::optional<double> Entry::median(const Metric& metric) const { return median_of(values(metric)); }

std::optional<double> Entry::cpu_ns_per_message() const {
  std::vector<double> found;
  for (const auto* trial : shown_repeats()) {
    if (const auto cpu = trial->cpu_ns_per_message()) found.push_back(*cpu);
  }
  return median_of(found);
}

Metric Entry::ranked_by() const {
  return first().flood() ? Metric{"throughput", "received_per_s"} : Metric{"", "p50"};
}

ClockError Case::clock_error() const {
  ClockError error;
  for (const auto& entry : entries) error.add(entry.clock_error());
  return error;
}

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<Section> rank(const Summary& summary) {
  std::vector<Section> sections;
  std::map<std::tuple<std::string, std::string, Fields>, std::size_t> case_places;
  std::map<std::string, std::size_t> scenario_places;
  for (const auto& trial : summary.trials) {
    scenario_places.try_emplace(trial.scenario, scenario_places.size());
    auto section = std::ranges::find_if(sections, [&](const Section& known) {
      return known.scenario == trial.scenario && known.stream == trial.stream;
    });
    if (section == sections.end()) {
      const auto described = summary.descriptions.find(trial.scenario);
      section = sections.insert(section, {trial.scenario, trial.stream,
                                          described == summary.descriptions.end() ? "" : described->second});
    }
    const auto [place, is_new] =
        case_places.try_emplace({trial.scenario, trial.stream, trial.settings}, section->cases.size());
    if (is_new) section->cases.emplace_back();
    auto& entries = section->cases[place->second].entries;
    const auto entry =
        std::ranges::find(entries, trial.label, [](const Entry& one) { return one.first().label; });
    (entry == entries.end() ? entries.emplace_back() : *entry).repeats.push_back(&trial);
  }
  std::ranges::for_each(sections, arrange);
  std::ranges::stable_sort(sections, {}, [&](const Section& section) {
    return std::pair(scenario_places.at(section.scenario),
                     text_in(section.cases.front().settings(), "alone") == "true");
  });
  return sections;
}

}  // namespace mwbench
