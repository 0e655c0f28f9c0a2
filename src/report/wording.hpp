#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// What every view says about a run, as plain text.

namespace mwbench {

/// "64 KiB", "400 Hz", "3".
std::string setting_text(const Fields& settings, const std::string& name);

/// "64 KiB, 400 Hz, 3 subscribers": the listable settings that are not at their default, less `omitted`.
std::string describe_case(const Fields& settings, const std::vector<std::string>& omitted = {});

/// "mqtt, ping-pong, 10 B".
std::string describe_trial(const Trial& trial);

/// In the metric's unit; "-" if it was not measured.
std::string figure_text(const Metric& metric, std::optional<double> value);

Tone tone_of(Status status);

/// What the table's times are, and the settings that its rows share.
std::string describe_section(const Section& section);

/// With repeats, each figure is their median, but for the maximum and the loss.
TextTable table_of(const Section& section);

/// Who is fastest, and by what factor; empty with nothing to compare.
std::string describe_winner(const Section& section);

/// Explains the marks in the sections' tables; empty if there is none.
std::string table_footnote(const std::vector<Section>& sections);

/// One line for each set of conditions that trials ran under.
std::vector<std::string> describe_conditions(const Summary& summary);

/// A notice, once for all the trials that have it.
struct Finding {
  Notice notice;
  /// The trials, in a few words.
  std::string where;
  bool grave = false;
};
std::vector<Finding> findings_of(const Summary& summary);
/// Without its remedy.
std::string describe_finding(const Finding& finding);

/// Empty unless the run was cut short.
std::string describe_shortfall(const Summary& summary);

/// The answers of `mwbench capacity`. It has no rows for another run.
TextTable capacity_table(const Summary& summary);

/// For each entry and limit, its worst repeat. It has no rows without a budget.
TextTable budget_table(const std::vector<Section>& sections);

}  // namespace mwbench
