#include "report/comparison_wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/wording.hpp"

namespace mwbench {
namespace {

std::string median_text(const GateCheck& check, const std::vector<double>& values, const ClockError& error) {
  const auto median = median_of(values);
  if (!median) return {};
  if (check.metric->name == "lost") return fmt::format("{:.3g}%", 100 * *median);
  return with_clock_error(figure_text(*check.metric, median), error);
}

std::string base_text(const GateCheck& check) {
  return median_text(check, check.evidence.before, check.before_error);
}
std::string new_text(const GateCheck& check) {
  return median_text(check, check.evidence.after, check.after_error);
}

std::string ratio_text(double ratio) {
  if (std::isinf(ratio)) return "+∞";
  return fmt::format("{:+.{}f}%", 100 * (ratio - 1), ratio < 2 ? 1 : 0);
}

std::string interval_text(const Shift& shift) {
  const auto& interval = shift.estimate.interval;
  return interval ? ratio_text(interval->low) + " to " + ratio_text(interval->high) : "";
}

std::string p_text(const Shift& shift) {
  return shift.adjusted_p < 0.001 ? "<0.001" : fmt::format("{:.3f}", shift.adjusted_p);
}

std::string describe_differences(const std::vector<Difference>& differences) {
  std::vector<std::string> parts;
  parts.reserve(differences.size());
  for (const auto& [name, before, after] : differences) {
    parts.push_back(fmt::format("{}: {} → {}", name, before, after));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

Tone tone_of(Judgement judgement) {
  static constexpr std::array tones{Tone::bad, Tone::warning, Tone::warning, Tone::good, Tone::plain};
  return tones.at(static_cast<std::size_t>(judgement));
}

std::string describe_outcome(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const auto judgement : {Judgement::regression, Judgement::unjudged, Judgement::inconclusive,
                               Judgement::improvement, Judgement::no_change}) {
    const auto count = comparison.count(judgement);
    const bool noun = judgement == Judgement::regression || judgement == Judgement::improvement;
    const auto word = judgement == Judgement::no_change ? "unchanged" : to_text(judgement);
    if (count > 0) counts.push_back(fmt::format("{} {}{}", count, word, noun && count > 1 ? "s" : ""));
  }
  const auto gravest = comparison.judgement();
  const auto* outcome = gravest == Judgement::regression ? "Failed" : "Could not judge";
  return fmt::format("{}: {}", comparison.passes(gravest) ? "Passed" : outcome, fmt::join(counts, ", "));
}

std::vector<std::string> describe_sides(const Comparison& comparison) {
  const auto& [before, after] = std::tie(comparison.before, comparison.after);
  return {
      fmt::format("BASE: {}, run at {}", before.name, before.summary->started),
      fmt::format("NEW: {}, run at {}", after.name, after.summary->started),
      fmt::format(
          "Medians of the repeats; threshold {:.4g}%; {} test, with p corrected for the number of figures",
          100 * comparison.rules.threshold, comparison.rules.paired ? "sign" : "Mann-Whitney")};
}

std::vector<Notice> notices_of(const Comparison& comparison) {
  auto notices = comparison.notices;
  const auto& [unlike, tested] = comparison.differences;
  if (!unlike.empty()) {
    notices.push_back({"unlike_conditions", describe_differences(unlike),
                       comparison.rules.allow_different
                           ? "These may explain a change by themselves."
                           : "Run both alike, or pass --allow-different to compare them all the same."});
  }
  if (!tested.empty()) notices.push_back({"changed", describe_differences(tested), ""});
  return notices;
}

std::string describe_subject(const GateCheck& check) {
  const auto* trial = check.trial();
  if (trial == nullptr) return "the whole run";
  const bool renamed = check.before != nullptr && check.before->label != trial->label;
  return fmt::format("{}{}{}, {}", trial->stream == "main" ? "" : trial->stream + " on ",
                     renamed ? variant_name(*check.before) + " → " : "", variant_name(*trial),
                     describe_case(trial->settings));
}

std::string figure_name(const GateCheck& check) { return check.metric ? check.metric->text() : "trial"; }

std::string remark_on(const GateCheck& check) {
  if (!check.shift || !check.reason.empty()) return check.reason;
  const auto needed = check.shift->repeats_needed;
  if (check.judgement == Judgement::unjudged) return fmt::format("too few repeats; use --repeat {}", *needed);
  if (check.judgement != Judgement::inconclusive) return {};
  return needed ? fmt::format("about {} repeats would decide", *needed)
                : fmt::format("even {} repeats may not decide", most_repeats_advised);
}

std::string describe_check(const GateCheck& check) {
  std::vector<std::string> parts;
  if (const auto& shift = check.shift) {
    const auto interval = interval_text(*shift);
    parts = {base_text(check) + " to " + new_text(check),
             ratio_text(shift->estimate.ratio) + (interval.empty() ? "" : " (" + interval + ")"),
             "p " + p_text(*shift)};
  }
  if (auto remark = remark_on(check); !remark.empty()) parts.push_back(std::move(remark));
  return fmt::format("{}: {}", to_text(check.judgement), fmt::join(parts, ", "));
}

TextTable check_table(const Comparison& comparison, bool (*wanted)(const GateCheck&)) {
  TextTable table{{{"scenario"},
                   {"trial"},
                   {"figure"},
                   {"base", true},
                   {"new", true},
                   {"change", true},
                   {"95% interval", true},
                   {"p", true},
                   {"verdict"}}};
  for (const auto& check : comparison.checks) {
    if (!wanted(check)) continue;
    const auto& shift = check.shift;
    const auto remark = remark_on(check);
    table.rows.push_back(
        {{check.trial() == nullptr ? "" : check.trial()->scenario, describe_subject(check),
          check.metric ? check.metric->text() : "", base_text(check), new_text(check),
          shift ? ratio_text(shift->estimate.ratio) : "", shift ? interval_text(*shift) : "",
          shift ? p_text(*shift) : "", to_text(check.judgement) + (remark.empty() ? "" : ": " + remark)},
         tone_of(check.judgement)});
  }
  return table;
}

}  // namespace mwbench
