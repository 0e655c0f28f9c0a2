#include "report/run_document.hpp"

#include <fmt/format.h>

#include <set>

#include "report/budgets.hpp"
#include "report/hosts.hpp"
#include "report/interference.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

namespace mwbench {
namespace {

/// The paper counts latency from the actual send, and its jitter is the mean deviation.
TextTable table_of_means(const Section& section) {
  const bool echo = section.cases.front().entries.front().first().echo();
  std::vector<std::pair<std::string, Metric>> shown{{"latency", {"transit_ns", "mean"}},
                                                    {"jitter", {"transit_ns", "mean_deviation"}}};
  if (echo) shown.push_back({"round trip", {"rtt_ns", "mean"}});

  auto table = table_by_case(section);
  for (const auto& [title, metric] : shown) table.columns.push_back({title, true});
  table.columns.push_back({"status"});
  for (const auto& one_case : section.cases) {
    for (const auto& entry : one_case.entries) {
      std::vector cells{entry.name()};
      for (const auto& [title, metric] : shown) {
        const auto error = metric.name == "mean" ? entry.clock_error(metric) : ClockError();
        cells.push_back(with_clock_error(figure_text(metric, entry.median(metric)), error));
      }
      cells.push_back(entry.worst_status() == Status::ok ? "" : to_text(entry.worst_status()));
      add_case_row(table, section, one_case, {std::move(cells)});
    }
  }
  return table;
}

/// The streams of each scenario.
std::vector<std::span<const Section>> by_scenario(const std::vector<Section>& sections) {
  std::vector<std::span<const Section>> scenarios;
  for (auto first = sections.begin(); first != sections.end();) {
    const auto end = std::find_if(first, sections.end(),
                                  [&](const Section& one) { return one.scenario != first->scenario; });
    scenarios.emplace_back(std::exchange(first, end), end);
  }
  return scenarios;
}

/// Every value that each variant had for the `properties` of its trials.
TextTable table_of_properties(const Summary& summary, Properties Trial::* properties, std::string title) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> values;
  for (const auto& trial : summary.trials) {
    for (const auto& [name, value] : trial.*properties) values[{trial.label, name}].insert(value);
  }
  TextTable table{{{"transport"}, {std::move(title)}, {"value"}}};
  for (const auto& [key, seen] : values) {
    table.rows.push_back({{key.first, key.second, fmt::format("{}", fmt::join(seen, "; "))}});
  }
  return table;
}

}  // namespace

Document document_of(const Summary& summary) {
  Document document{"mwbench report", fmt::format("{} UTC on {}", start_text(summary.started),
                                                  text_in(summary.environment, "host"))};
  if (!summary.capacity.empty()) {
    document.heading("Capacity, for each publisher");
    document.table(capacity_table(summary));
  }
  const auto sections = rank(summary);
  add_stream_overviews(document, sections);
  std::set<std::string> described;
  for (const auto& section : sections) {
    document.heading(describe_section(section));
    if (described.insert(section.scenario).second) document.paragraph(section.description, Tone::faint);
    // Searches for capacity share only a few rates, and those do not tell who wins.
    if (summary.capacity.empty()) document.paragraph(describe_winner(section), Tone::strong);
    document.table(table_of(section));
    for (auto& note : table_footnotes({section})) document.paragraph(std::move(note), Tone::faint);
    document.table(table_of_means(section),
                   "Means: latency from the actual send, its mean deviation as jitter, and any round trip");
  }
  if (auto budgets = budget_table(sections); !budgets.rows.empty()) {
    document.heading("Budgets");
    document.table(std::move(budgets), summary.capacity.empty() ? "" : "Each rate that was tried");
  }
  add_notices_and_conditions(document, summary);
  return document;
}

void add_stream_overviews(Document& document, const std::vector<Section>& sections) {
  for (const auto streams : by_scenario(sections)) {
    const auto& scenario = streams.front().scenario;
    if (auto grid = budget_grid(streams); !grid.rows.empty()) {
      document.heading(scenario + ": each stream against its budget");
      document.table(std::move(grid));
      for (auto& remark : budget_remarks(streams)) document.paragraph(std::move(remark), Tone::faint);
    }
    for (const auto& stream : streams) {
      auto table = interference_table(stream, sections);
      if (table.rows.empty()) continue;
      const auto& entry = stream.cases.front().entries.front();
      document.heading(fmt::format("{}: what the other streams add to the {} of {}", scenario,
                                   entry.first().echo() ? "round trip" : "latency", stream.stream));
      document.table(std::move(table));
      if (entry.repeats.size() > 1) continue;
      document.paragraph(
          "Each difference is between two single trials, so it includes their noise; --repeat steadies it.",
          Tone::faint);
    }
  }
}

std::vector<Section> without_overview(const std::vector<Section>& sections) {
  std::vector<Section> rest;
  for (const auto streams : by_scenario(sections)) {
    if (budget_grid(streams).rows.empty()) rest.insert(rest.end(), streams.begin(), streams.end());
  }
  return rest;
}

void add_notices_and_conditions(Document& document, const Summary& summary, const std::string& whose) {
  const auto findings = findings_of(summary);
  const auto shortfall = describe_shortfall(summary);
  if (!findings.empty() || !shortfall.empty()) document.heading("Notices" + whose);
  document.paragraph(shortfall, Tone::warning);
  for (const auto& finding : findings) {
    document.blocks.push_back({Block::Kind::notice, describe_finding(finding),
                               finding.grave ? Tone::bad : Tone::warning, finding.notice.remedy});
  }
  document.heading("Conditions" + whose);
  for (auto& conditions : describe_conditions(summary)) document.paragraph(std::move(conditions));
  document.paragraph(describe_machine(summary.environment));
  document.table(host_table(summary));
  document.table(table_of_properties(summary, &Trial::versions, "part"), "Library and broker versions");
  document.table(table_of_properties(summary, &Trial::effective, "setting"), "Middleware settings in force");
  document.table(fact_table(summary), "The machine in full");
}

}  // namespace mwbench
