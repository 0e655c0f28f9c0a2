#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// What every view says about a run, as plain text.

namespace mwbench {

/// "64 KiB", "400 Hz", "3".
std::string setting_text(const Fields& settings, const std::string& name);

/// "64 KiB, 400 Hz, 3 subscribers": the traffic settings that are not at their default, less `omitted`.
std::string describe_case(const Fields& settings, const std::vector<std::string>& omitted = {});

/// "ping-pong", or "robot, stream control".
std::string stream_title(const std::string& scenario, const std::string& stream);

/// "ping-pong on mqtt, 10 B".
std::string describe_trial(const Trial& trial);

/// In the metric's unit; "-" if it was not measured.
std::string figure_text(const Metric& metric, std::optional<double> value);

/// The median of the repeats, marked if it has too few samples behind it.
std::string percentile_text(const Entry& entry, const Metric& metric);

/// "85.0 µs ±12.0 µs", or only the figure.
std::string with_clock_error(const std::string& figure, const ClockError& error);

Tone tone_of(Status status);

/// The start of a table: a column for each varying setting, and one for the transport.
TextTable table_by_case(const Section& section);
/// `row` begins with the transport.
void add_case_row(TextTable& table, const Section& section, const Case& one_case, TextTable::Row row);

/// Its scenario and stream, what the table's times are, and the settings that its rows share.
std::string describe_section(const Section& section);

/// With repeats, each figure is their median, but for the maximum and the loss.
TextTable table_of(const Section& section);

/// Who is fastest, and by what factor; empty with nothing to compare.
std::string describe_winner(const Section& section);

/// Explain the marks in the sections' tables.
std::vector<std::string> table_footnotes(const std::vector<Section>& sections);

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

}  // namespace mwbench
