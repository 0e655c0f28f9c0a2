#include <fmt/format.h>

#include "cli/command.hpp"
#include "report/text_table.hpp"
#include "runner/checkup.hpp"

namespace mwbench {
namespace {

void show(TerminalText& out, std::string_view title, const std::vector<Check>& checks) {
  out.line(title, Tone::strong);
  for (const auto& [subject, state, fix] : checks) {
    out.line(fmt::format("  {:<4} {:<21} {}", fix.empty() ? "ok" : "note", subject, state),
             fix.empty() ? Tone::plain : Tone::warning);
    if (!fix.empty()) out.line("         " + fix, Tone::faint);
  }
}

int doctor(const Arguments& /*arguments*/) {
  TerminalText out(wants_colour(STDOUT_FILENO));
  show(out, "This machine", check_host());
  show(out.line(), "Libraries and brokers", check_transports(built_registry()));
  print(out.text());
  return exit_success;
}

}  // namespace

Subcommand doctor_subcommand() {
  return {
      .name = "doctor",
      .summary = "Check whether this machine gives results to trust, and say how to fix it; change nothing",
      .examples = {"mwbench doctor"},
      .run = doctor};
}

}  // namespace mwbench
