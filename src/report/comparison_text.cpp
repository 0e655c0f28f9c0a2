#include <fmt/format.h>

#include "report/comparison_views.hpp"
#include "report/comparison_wording.hpp"
#include "report/markdown.hpp"

namespace mwbench {

std::string comparison_for_terminal(const Comparison& comparison, bool colour) {
  TerminalText out(colour);
  for (const auto& line : describe_sides(comparison)) out.line(line, Tone::faint);
  out.line().table(check_table(comparison, [](const GateCheck&) { return true; })).line();
  const auto notices = notices_of(comparison);
  for (const auto& [code, message, remedy] : notices) {
    out.line(fmt::format("{}: {}", code, message), remedy.empty() ? Tone::plain : Tone::warning);
    if (!remedy.empty()) out.line("  " + remedy, Tone::faint);
  }
  if (!notices.empty()) out.line();
  const auto gravest = comparison.judgement();
  out.line(describe_outcome(comparison), comparison.passes(gravest) ? Tone::good : tone_of(gravest));
  return out.text();
}

std::string comparison_as_markdown(const Comparison& comparison) {
  auto text = fmt::format("## {}\n\n", markdown_text(describe_outcome(comparison)));
  for (const auto& [code, message, remedy] : notices_of(comparison)) {
    text +=
        fmt::format("**{}**: {}. {}\n\n", markdown_text(code), markdown_text(message), markdown_text(remedy));
  }
  auto gravest_first = comparison;
  std::ranges::stable_sort(gravest_first.checks, {}, &GateCheck::judgement);
  const auto notable = markdown_table(check_table(
      gravest_first, [](const GateCheck& check) { return check.judgement != Judgement::no_change; }));
  const auto unchanged = markdown_table(check_table(
      comparison, [](const GateCheck& check) { return check.judgement == Judgement::no_change; }));
  if (!notable.empty()) text += notable + "\n";
  if (!unchanged.empty())
    text += "<details><summary>No change</summary>\n\n" + unchanged + "\n</details>\n\n";
  for (const auto& line : describe_sides(comparison)) text += fmt::format("- {}\n", markdown_text(line));
  return text;
}

}  // namespace mwbench
