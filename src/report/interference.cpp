#include "report/interference.hpp"

#include <cmath>

#include "report/tables.hpp"
#include "report/wording.hpp"
#include "scenario/scenario.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

const std::array<Metric, 2> shown_percentiles{{{"", "p50"}, {"", "p99"}}};

/// A run that was cut short has met only a part of the other streams.
std::optional<double> added_to(const Entry& alone, const Entry& together, const Metric& metric) {
  const auto before = alone.median(metric);
  const auto after = together.median(metric);
  if (!before || !after || !alone.measured() || !together.measured()) return std::nullopt;
  return *after - *before;
}

std::string remark_on(const Entry& alone, const Entry& together) {
  if (together.worst_status() != Status::ok) return to_text(together.worst_status());
  if (alone.worst_status() != Status::ok) return to_text(alone.worst_status()) + " alone";
  if (together.load_ended_early()) return "other streams ended early";
  // The times leave lost messages out.
  return together.lost_any() || alone.lost_any() ? "lost messages" : "";
}

TextTable::Row row_of(const Entry& alone, const Entry& together) {
  TextTable::Row row{{together.name()}, tone_of(std::min(alone.worst_status(), together.worst_status()))};
  for (const auto& metric : shown_percentiles) {
    const auto added = added_to(alone, together, metric);
    row.cells.insert(row.cells.end(), {percentile_text(alone, metric), percentile_text(together, metric),
                                       added ? (*added < 0 ? "" : "+") + format_time(*added) : "-"});
  }
  // A difference has the errors of both its figures.
  auto error = together.clock_error();
  if (error.bound_ns) *error.bound_ns += alone.clock_error().bound_ns.value_or(0);
  row.cells.insert(row.cells.end(), {error.text(), remark_on(alone, together)});
  return row;
}

}  // namespace

const Entry* alone_of(const Entry& together, const std::vector<Section>& sections) {
  const auto& trial = together.first();
  if (!among_streams(trial)) return nullptr;
  auto settings = trial.settings;
  settings["streams"] = std::int64_t{1};
  settings["alone"] = true;
  for (const auto& section : sections) {
    if (section.scenario != trial.scenario || section.stream != trial.stream + std::string(alone_suffix))
      continue;
    const auto same = std::ranges::find(section.cases, settings, &Case::settings);
    if (same == section.cases.end()) continue;
    for (const auto& entry : same->entries) {
      if (entry.first().label == trial.label) return &entry;
    }
  }
  return nullptr;
}

TextTable interference_table(const Section& section, const std::vector<Section>& sections) {
  auto table = table_by_case(section);
  for (const char* title :
       {"p50 alone", "together", "added", "p99 alone", "together", "added", "clock error"}) {
    table.columns.push_back({title, true});
  }
  table.columns.push_back({"status"});
  for (const auto& one_case : section.cases) {
    std::multimap<double, TextTable::Row> by_delay;
    for (const auto& together : one_case.entries) {
      const auto* alone = alone_of(together, sections);
      if (alone == nullptr) continue;
      by_delay.emplace(added_to(*alone, together, shown_percentiles.back()).value_or(INFINITY),
                       row_of(*alone, together));
    }
    for (auto& [delay, row] : by_delay) add_case_row(table, section, one_case, std::move(row));
  }
  return table;
}

}  // namespace mwbench
