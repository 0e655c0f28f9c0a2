#include "report/budgets.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/wording.hpp"

namespace mwbench {
namespace {

std::string verdict_text(Verdict verdict) {
  static constexpr std::array verdicts{"held", "MISSED", "not judged"};
  return verdicts.at(static_cast<std::size_t>(verdict));
}

Tone tone_of(Verdict verdict) {
  static constexpr std::array tones{Tone::good, Tone::bad, Tone::warning};
  return tones.at(static_cast<std::size_t>(verdict));
}

int gravity_of(Verdict verdict) {
  return verdict == Verdict::missed ? 2 : verdict == Verdict::unjudged ? 1 : 0;
}

/// For each limit, the check of its worst repeat.
std::vector<const BudgetCheck*> worst_checks(const Entry& entry) {
  std::vector<const BudgetCheck*> worst;
  const auto badness = [](const BudgetCheck* check) {
    return std::tuple(gravity_of(check->verdict), -check->margin.value_or(-INFINITY), check->value);
  };
  for (const auto* trial : entry.repeats) {
    for (std::size_t i = 0; i < trial->budget.size(); ++i) {
      if (i == worst.size()) worst.push_back(&trial->budget[i]);
      worst[i] = std::ranges::max(worst[i], &trial->budget[i], {}, badness);
    }
  }
  return worst;
}

std::string value_text(const Entry& entry, const BudgetCheck& check) {
  const auto metric = parse_metric(check.metric);
  return with_clock_error(figure_text(metric, check.value),
                          check.value ? entry.clock_error(metric) : ClockError());
}

/// "p99<1ms, lost=0"; empty without a budget.
std::string limits_of(const Case& one_case) {
  std::vector<std::string> limits;
  for (const auto& entry : one_case.entries) {
    for (const auto* check : worst_checks(entry)) {
      if (std::ranges::count(limits, check->limit) == 0) limits.push_back(check->limit);
    }
  }
  return fmt::format("{}", fmt::join(limits, ", "));
}

/// One variant in the grid.
struct GridRow {
  void add(std::size_t column, const Entry& entry) {
    // The name of one that was skipped lacks what only a run can tell.
    if (cells.front().empty() || entry.zero_copy()) cells.front() = entry.name();
    const auto checks = worst_checks(entry);
    if (checks.empty()) {
      cells[column] = to_text(entry.worst_status());
      complete = false;
      return;
    }
    const auto& shown =
        *std::ranges::max(checks, {}, [](const auto* check) { return gravity_of(check->verdict); });
    cells[column] = verdict_text(shown.verdict);
    if (shown.value) cells[column] += fmt::format(": {} {}", shown.metric, value_text(entry, shown));
    if (entry.worst_status() != Status::ok) cells[column] += ", " + to_text(entry.worst_status());
    gravest = std::ranges::max(gravest, shown.verdict, {}, gravity_of);
  }

  std::vector<std::string> cells;
  Verdict gravest = Verdict::held;
  bool complete = true;
};

}  // namespace

TextTable budget_table(const std::vector<Section>& sections) {
  TextTable table{
      {{"budget"}, {"trial"}, {"worst", true}, {"margin", true}, {"messages over", true}, {"verdict"}}};
  const auto add_entry = [&](const Entry& entry) {
    for (const auto* check : worst_checks(entry)) {
      table.rows.push_back(
          {{check->limit, describe_trial(entry.first()), value_text(entry, *check),
            check->margin ? fmt::format("{:+.1f}%", 100 * *check->margin) : "",
            check->messages_over ? std::to_string(*check->messages_over) : "",
            verdict_text(check->verdict) + (check->reason.empty() ? "" : ": " + check->reason)},
           tone_of(check->verdict)});
    }
  };
  for (const auto& section : sections) {
    for (const auto& one_case : section.cases) std::ranges::for_each(one_case.entries, add_entry);
  }
  return table;
}

TextTable budget_grid(std::span<const Section> streams) {
  TextTable table{{{"transport"}}, {{{"budget"}, Tone::faint}}};
  std::map<std::string, GridRow> rows;
  for (const auto& stream : streams) {
    if (stream.cases.size() > 1) return {};
    const auto limits = limits_of(stream.cases.front());
    if (limits.empty()) continue;
    for (const auto& entry : stream.cases.front().entries) {
      auto& row = rows[entry.first().label];
      row.cells.resize(streams.size() + 1);
      row.add(table.columns.size(), entry);
    }
    table.columns.push_back({stream.stream});
    table.rows.front().cells.push_back(limits);
  }
  if (table.columns.size() < 3) return {};
  for (auto& [label, row] : rows) {
    row.cells.resize(table.columns.size());
    const bool incomplete = !row.complete || std::ranges::count(row.cells, "") > 0;
    table.rows.push_back(
        {row.cells, incomplete && row.gravest == Verdict::held ? Tone::faint : tone_of(row.gravest)});
  }
  return table;
}

}  // namespace mwbench
