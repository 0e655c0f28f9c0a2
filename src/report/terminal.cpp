#include "report/terminal.hpp"

#include <fmt/format.h>

#include "report/wording.hpp"

namespace mwbench {

void show_summary(TerminalText& out, const Summary& summary) {
  const auto sections = rank(summary);
  for (const auto& section : sections) {
    out.line(fmt::format("{}: {}", section.scenario, describe_section(section)), Tone::strong);
    out.table(table_of(section));
    if (const auto winner = describe_winner(section); !winner.empty()) out.line("  " + winner);
    out.line();
  }
  if (const auto footnote = table_footnote(sections); !footnote.empty())
    out.line(footnote, Tone::faint).line();
  if (const auto budgets = budget_table(sections); !budgets.rows.empty() && summary.capacity.empty())
    out.table(budgets).line();
  show_notices_and_conditions(out, summary);
}

void show_notices_and_conditions(TerminalText& out, const Summary& summary) {
  const auto findings = findings_of(summary);
  for (const auto& finding : findings) {
    out.line(describe_finding(finding), finding.grave ? Tone::bad : Tone::warning);
    out.line("  " + finding.notice.remedy, Tone::faint);
  }
  if (!findings.empty()) out.line();
  if (const auto shortfall = describe_shortfall(summary); !shortfall.empty())
    out.line(shortfall, Tone::warning);
  for (const auto& conditions : describe_conditions(summary))
    out.line("Conditions: " + conditions, Tone::faint);
  // Last, where the eye lands.
  if (!summary.capacity.empty())
    out.line().line("Capacity, for each publisher", Tone::strong).table(capacity_table(summary)).line();
}

}  // namespace mwbench
