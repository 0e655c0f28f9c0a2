#include "report/terminal.hpp"

#include <fmt/format.h>

#include "report/budgets.hpp"
#include "report/hosts.hpp"
#include "report/run_document.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

namespace mwbench {
namespace {

void show_block(TerminalText& out, const Block& block) {
  if (block.kind == Block::Kind::heading) {
    out.line(block.text, Tone::strong);
  } else if (block.kind != Block::Kind::table) {
    out.line("  " + block.text, block.tone);
    if (!block.detail.empty()) out.line("    " + block.detail, Tone::faint);
  } else if (block.text.empty()) {
    out.table(block.table);
  }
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
  out.table(host_table(summary));
}

}  // namespace

void show_summary(TerminalText& out, const Summary& summary) {
  const auto sections = rank(summary);
  for (const auto& section : sections) {
    out.line(describe_section(section), Tone::strong);
    out.table(table_of(section));
    if (const auto winner = describe_winner(section); !winner.empty() && summary.capacity.empty())
      out.line("  " + winner);
    out.line();
  }
  const auto footnotes = table_footnotes(sections);
  for (const auto& footnote : footnotes) out.line(footnote, Tone::faint);
  if (!footnotes.empty()) out.line();
  Document overviews;
  add_stream_overviews(overviews, sections);
  for (const auto& block : overviews.blocks) {
    if (block.kind == Block::Kind::heading && &block != &overviews.blocks.front()) out.line();
    show_block(out, block);
  }
  if (!overviews.blocks.empty()) out.line();
  if (const auto budgets = budget_table(without_overview(sections));
      !budgets.rows.empty() && summary.capacity.empty())
    out.table(budgets).line();
  show_notices_and_conditions(out, summary);
  // Last, where the eye lands.
  if (!summary.capacity.empty())
    out.line().line("Capacity, for each publisher", Tone::strong).table(capacity_table(summary)).line();
}

void show_document(TerminalText& out, const Document& document) {
  out.line(fmt::format("{}: {}", document.title, document.subtitle), Tone::faint);
  for (const auto& block : document.blocks) {
    if (block.kind == Block::Kind::heading) out.line();
    show_block(out, block);
  }
}

}  // namespace mwbench
