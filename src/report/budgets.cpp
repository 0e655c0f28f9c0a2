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

Tone verdict_tone(Verdict verdict) {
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

/// The gravest verdict of an entry, with its figure.
std::pair<std::string, Tone> grid_cell(const Entry& entry) {
  const auto checks = worst_checks(entry);
  const auto status = entry.worst_status();
  if (checks.empty()) return {to_text(status), tone_of(status)};
  const auto& shown =
      *std::ranges::max(checks, {}, [](const auto* check) { return gravity_of(check->verdict); });
  auto text = verdict_text(shown.verdict);
  if (shown.value) text += fmt::format(": {} {}", shown.metric, value_text(entry, shown));
  if (status != Status::ok) text += ", " + to_text(status);
  return {text, shown.verdict == Verdict::held ? tone_of(status) : verdict_tone(shown.verdict)};
}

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
           verdict_tone(check->verdict)});
    }
  };
  for (const auto& section : sections) {
    for (const auto& one_case : section.cases) std::ranges::for_each(one_case.entries, add_entry);
  }
  return table;
}

TextTable budget_grid(std::span<const Section> streams) {
  TextTable table{{{"transport"}}, {{{"budget"}, Tone::faint}}};
  std::map<std::string, TextTable::Row> rows;
  for (const auto& stream : streams) {
    if (stream.cases.size() > 1) return {};
    const auto limits = limits_of(stream.cases.front());
    if (limits.empty()) continue;
    for (const auto& entry : stream.cases.front().entries) {
      auto& row = rows[entry.first().label];
      row.cells.resize(streams.size() + 1);
      row.cell_tones.resize(streams.size() + 1);
      // The name of one that was skipped lacks what only a run can tell.
      if (row.cells.front().empty() || entry.zero_copy()) row.cells.front() = entry.name();
      const auto column = table.columns.size();
      std::tie(row.cells[column], row.cell_tones[column]) = grid_cell(entry);
    }
    table.columns.push_back({stream.stream});
    table.rows.front().cells.push_back(limits);
  }
  if (table.columns.size() < 3) return {};
  for (auto& [label, row] : rows) {
    row.cells.resize(table.columns.size());
    row.cell_tones.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<std::string> budget_remarks(std::span<const Section> streams) {
  std::vector<std::string> remarks;
  for (const auto& stream : streams) {
    std::map<std::string, std::vector<std::string>> labels;
    for (const auto& entry : stream.cases.front().entries) {
      for (const auto* check : worst_checks(entry)) {
        if (!check->reason.empty())
          labels[check->limit + ": " + check->reason].push_back(entry.first().label);
      }
    }
    for (const auto& [reason, with_it] : labels) {
      const auto where = with_it.size() == 1 ? with_it.front() : fmt::format("{} transports", with_it.size());
      remarks.push_back(fmt::format("{} on {}, {}", stream.stream, where, reason));
    }
  }
  return remarks;
}

}  // namespace mwbench
