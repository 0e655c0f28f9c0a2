#include "report/wording.hpp"

#include <fmt/format.h>

#include <set>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

std::string describe_trials(const std::vector<const Trial*>& trials, std::size_t of_all) {
  if (trials.size() == of_all) return "";
  if (trials.size() == 1) return describe_trial(*trials.front());
  std::set<std::string> labels;
  for (const auto* trial : trials) labels.insert(trial->label);
  if (labels.size() > 4) return fmt::format("{} trials", trials.size());
  return fmt::format("{} trials on {}", trials.size(), fmt::join(labels, "; "));
}

}  // namespace

std::string start_text(std::string started) {
  std::ranges::replace(started, 'T', ' ');
  std::erase(started, 'Z');
  return started;
}

std::string setting_text(const Fields& settings, const std::string& name) {
  const auto number = number_in(settings, name);
  if (!number) return name == "rate" ? "max" : "none";
  if (name == "size") return format_size(static_cast<std::uint64_t>(*number));
  return fmt::format("{:.10g}{}", *number, name == "rate" ? " Hz" : "");
}

std::string describe_case(const Fields& settings, const std::vector<std::string>& omitted) {
  std::vector<std::string> parts;
  for (const std::string name : {"size", "rate", "publishers", "subscribers", "pairs", "watermark"}) {
    const auto number = number_in(settings, name);
    const bool counted = name == "publishers" || name == "subscribers" || name == "pairs";
    if (!number || (counted && number == 1) || std::ranges::count(omitted, name) > 0) continue;
    parts.push_back(fmt::format("{}{}{}", name == "watermark" ? "watermark " : "",
                                setting_text(settings, name), counted ? " " + name : ""));
  }
  const auto arrivals = text_in(settings, "arrivals");
  if (arrivals == "poisson") parts.emplace_back("Poisson arrivals");
  if (arrivals.starts_with("burst:")) parts.push_back("bursts of " + arrivals.substr(arrivals.find(':') + 1));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string stream_title(const std::string& scenario, const std::string& stream) {
  return stream == "main" ? scenario : fmt::format("{}, stream {}", scenario, stream);
}

std::string describe_trial(const Trial& trial) {
  return fmt::format("{} on {}, {}", stream_title(trial.scenario, trial.stream), variant_name(trial),
                     describe_case(trial.settings));
}

std::string length_flag(const Trial& trial) {
  return number_in(trial.settings, "duration_s") ? "--duration" : "--count";
}

std::string with_clock_error(const std::string& figure, const ClockError& error) {
  return error.bound_ns ? figure + " " + error.text() : figure;
}

std::string figure_text(const Metric& metric, std::optional<double> value) {
  if (!value) return "-";
  if (metric.is_time()) return format_time(*value);
  if (metric.group == "messages") return fmt::format("{:.10g}", *value);
  return (metric.name == "bytes_per_s" ? format_bytes(*value) : format_amount(*value)) + "/s";
}

Tone tone_of(Status status) {
  static constexpr std::array tones{Tone::faint, Tone::warning, Tone::bad,
                                    Tone::bad,   Tone::warning, Tone::plain};
  return tones.at(static_cast<std::size_t>(status));
}

std::vector<std::string> describe_conditions(const Summary& summary) {
  std::vector<std::string> lines;
  for (const auto& trial : summary.trials) {
    if (trial.conditions.empty()) continue;
    const auto priority = text_in(trial.conditions, "priority");
    auto line = fmt::format("{}, {}, idle states {}",
                            priority.empty() ? "ordinary priority" : "SCHED_FIFO " + priority,
                            text_in(trial.conditions, "pinned") == "true" ? "pinned" : "not pinned",
                            text_in(trial.conditions, "cpu_idle") == "hold" ? "held off" : "allowed");
    if (std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<Finding> findings_of(const Summary& summary) {
  struct Group {
    Finding finding;
    std::vector<const Trial*> trials;
    bool alike = true;
  };
  std::vector<Group> groups;
  for (const auto& trial : summary.trials) {
    for (const auto& notice : trial.notices) {
      // The first notice of a trial that is not ok says why. Other notices differ only in their numbers.
      const bool cause = &notice == &trial.notices.front() && trial.status != Status::ok &&
                         trial.status != Status::interrupted;
      const bool own_words = cause && !trial.measured();
      auto group = std::ranges::find_if(groups, [&](const Group& known) {
        return known.finding.notice.code == notice.code && (!own_words || known.finding.notice == notice);
      });
      if (group == groups.end()) group = groups.insert(group, {{notice}});
      group->finding.grave |= cause && (trial.status == Status::failed || trial.status == Status::lossy);
      group->alike &= group->finding.notice == notice;
      group->trials.push_back(&trial);
    }
  }
  std::vector<Finding> findings;
  for (auto& [finding, trials, alike] : groups) {
    finding.where = alike
                        ? describe_trials(trials, summary.trials.size())
                        : fmt::format("{}, and {} more", describe_trial(*trials.front()), trials.size() - 1);
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_partition(findings, &Finding::grave);
  return findings;
}

std::string describe_finding(const Finding& finding) {
  const auto& [notice, where, grave] = finding;
  return fmt::format("{}{}: {}", notice.code, where.empty() ? "" : " (" + where + ")", notice.message);
}

std::string describe_shortfall(const Summary& summary) {
  if (summary.trials.size() >= summary.planned_trials) return "";
  return fmt::format("Only {} of {} trials ran; --resume runs the rest.", summary.trials.size(),
                     summary.planned_trials);
}

}  // namespace mwbench
