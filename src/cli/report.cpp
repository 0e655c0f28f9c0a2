#include <unistd.h>

#include "cli/command.hpp"
#include "report/html.hpp"
#include "report/markdown.hpp"
#include "report/run_document.hpp"
#include "report/terminal.hpp"

namespace mwbench {
namespace {

namespace fs = std::filesystem;

/// Writes each view that a flag asks for, and says whether any did.
bool write_asked_views(const Arguments& arguments, const std::function<std::string()>& html,
                       const std::function<std::string()>& markdown) {
  const auto html_file = arguments.value("--html");
  const auto markdown_file = arguments.value("--markdown");
  if (html_file) write_view(*html_file, html());
  if (markdown_file) write_view(*markdown_file, markdown());
  return html_file || markdown_file;
}

void print_place(const fs::path& page, const std::string& remark = {}) {
  print(TerminalText(wants_colour(STDOUT_FILENO))
            .line("Report: " + page.string() + remark, Tone::faint)
            .text());
}

void report_run(const Arguments& arguments, const fs::path& given) {
  const auto summary = read_summary(given);
  const auto summary_file = fs::is_directory(given) ? given / "summary.json" : given;
  const auto folder = summary_file.parent_path();
  const auto draw = [&] {
    auto page = page_of(summary, folder);
    if (const auto count = page.problems.size(); count > 0) {
      std::fprintf(stderr, "warning: the samples of %zu of %zu trials are not drawn: %s\n", count,
                   summary.trials.size(), printable(page.problems.front()).c_str());
    }
    return page;
  };
  const auto html = [&] { return draw().html; };
  if (write_asked_views(arguments, html, [&] { return as_markdown(document_of(summary)); })) return;

  TerminalText out(wants_colour(STDOUT_FILENO));
  show_summary(out, summary);
  print(out.text());
  const auto page = draw();
  const auto file = folder / "report.html";
  if (page.lacks_samples && has_current_report(summary_file)) {
    print_place(file, " (kept, since its samples can no longer be read; --html FILE writes another)");
  } else {
    write_view(file, page.html);
    print_place(file);
  }
}

void report_trend(const Arguments& arguments) {
  const auto trend = read_trend({arguments.operands.begin(), arguments.operands.end()});
  const auto html = [&] { return page_of(trend); };
  if (write_asked_views(arguments, html, [&] { return as_markdown(document_of(trend)); })) return;

  TerminalText out(wants_colour(STDOUT_FILENO));
  show_document(out, document_of(trend));
  print(out.line().text());
  write_view("trend.html", html());
  print_place("trend.html");
}

int report(const Arguments& arguments) {
  if (arguments.operands.size() == 1) {
    report_run(arguments, arguments.operands.front());
  } else {
    report_trend(arguments);
  }
  return exit_success;
}

}  // namespace

Subcommand report_subcommand() {
  return {
      .name = "report",
      .summary = "Show saved results, or the trend over many runs",
      .operand = "DIR",
      .operand_help = "Result folders. Without flags, one gets a new report.html, and several ./trend.html",
      .least_operands = 1,
      .most_operands = any_number,
      .flags = {{"--html", "FILE", "Write the page with its charts to FILE"},
                {"--markdown", "FILE", "Write the tables to FILE"}},
      .examples = {"mwbench report results", "mwbench report results --markdown tables.md",
                   "mwbench report mwbench-results/* --html trend.html"},
      .run = report};
}

}  // namespace mwbench
