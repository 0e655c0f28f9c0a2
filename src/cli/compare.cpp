#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "cli/command.hpp"
#include "report/comparison_views.hpp"
#include "report/text_table.hpp"
#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

std::vector<Metric> metrics_from(const Arguments& arguments) {
  if (!arguments.value("--metric")) return {};
  std::vector<Metric> metrics;
  std::set<std::string> seen;
  for (const auto& list : arguments.flags.at("--metric")) {
    for (const auto& name : split(list, ',')) {
      const auto metric = parse_at("--metric", [&] { return parse_metric(name); });
      if (seen.insert(metric.text()).second) metrics.push_back(metric);
    }
  }
  return metrics;
}

GateRules rules_from(const Arguments& arguments) {
  GateRules rules{.metrics = metrics_from(arguments),
                  .paired = arguments.is_on("--paired"),
                  .allow_different = arguments.is_on("--allow-different"),
                  .strict = arguments.is_on("--strict")};
  if (const auto typed = arguments.value("--threshold")) {
    rules.threshold = parse_at("--threshold", [&] { return parse_percentage(*typed); });
  }
  return rules;
}

Side side_from(const Arguments& arguments, const std::string& flag, const std::string& folder,
               const Summary& summary) {
  if (!summary.capacity.empty()) {
    throw UsageError(folder +
                     " holds a capacity search, whose rates differ from run to run; compare the "
                     "results of mwbench run at a fixed --rate");
  }
  const auto label = arguments.value(flag);
  if (!label) return {&summary, folder};
  std::set<std::string> labels;
  for (const auto& trial : summary.trials) labels.insert(trial.label);
  if (!labels.contains(*label)) {
    throw UsageError(fmt::format(
        "{}: {} has no label \"{}\"; {}", flag, folder, *label,
        labels.empty() ? "it holds no trial" : suggestion(*label, {labels.begin(), labels.end()})));
  }
  return {&summary, fmt::format("{} in {}", *label, folder), label};
}

void check_form(const Arguments& arguments) {
  const auto base = arguments.value("--base");
  const auto next = arguments.value("--new");
  const bool one_folder = arguments.operands.size() == 1;
  if (base.has_value() != next.has_value() || (one_folder && !base)) {
    throw UsageError("compare needs two folders, BASE NEW, or two labels: DIR --base LABEL --new LABEL");
  }
  if (one_folder && base == next) throw UsageError("--base and --new name the same label");
  if (!one_folder && arguments.is_on("--paired")) {
    throw UsageError("--paired needs two labels of one run, whose repeats were measured together");
  }
}

void write_if_asked(const Arguments& arguments, const std::string& flag, const Comparison& comparison,
                    std::string (*view)(const Comparison&)) {
  if (const auto file = arguments.value(flag)) parse_at(flag, [&] { write_view(*file, view(comparison)); });
}

int run(const Arguments& arguments) {
  check_form(arguments);
  const auto rules = rules_from(arguments);
  const bool json = arguments.is_on("--json");
  const auto& folders = arguments.operands;
  std::vector<Summary> summaries;
  summaries.reserve(folders.size());
  for (const auto& folder : folders) summaries.push_back(read_summary(folder));
  const auto before = side_from(arguments, "--base", folders.front(), summaries.front());
  const auto after = side_from(arguments, "--new", folders.back(), summaries.back());

  const auto comparison = compare(before, after, rules);
  const auto gravest = comparison.judgement();
  const int failure = gravest == Judgement::regression ? exit_gate_failed : exit_unjudged;
  const int status = comparison.passes(gravest) ? exit_success : failure;
  write_if_asked(arguments, "--markdown", comparison, comparison_as_markdown);
  write_if_asked(arguments, "--junit", comparison, comparison_as_junit);
  print(json ? comparison_as_json(comparison, status)
             : comparison_for_terminal(comparison, wants_colour(STDOUT_FILENO)));
  return status;
}

}  // namespace

Subcommand compare_subcommand() {
  return {.name = "compare",
          .summary = "Test whether a run, or a variant, is slower than another",
          .operand = "DIR",
          .operand_help = "The result folders BASE and NEW, or one folder with --base and --new",
          .least_operands = 1,
          .most_operands = 2,
          .flags = {{"--base", "LABEL", "The variant to compare with"},
                    {"--new", "LABEL", "The variant to judge"},
                    {"--paired", "", "Test two labels repeat by repeat, for a machine whose speed drifts"},
                    {"--metric", "LIST", "Figures to test. Default: p50,p99, and a flood's throughput"},
                    {"--threshold", "PERCENT", "The largest change that does not matter. Default: 5%"},
                    {"--allow-different", "", "Compare although the host, conditions or settings differ"},
                    {"--strict", "", "Exit with 4 if a figure is inconclusive"},
                    {"--markdown", "FILE", "Also write Markdown, for a pull request or job summary"},
                    {"--junit", "FILE", "Also write JUnit XML"},
                    {"--json", "", "Print JSON instead of the table"}},
          .examples = {"mwbench compare last-week tonight --junit gate.xml",
                       "mwbench compare results --base old --new new --metric p50,p99.9 --threshold 10%"},
          .run = run};
}

}  // namespace mwbench
