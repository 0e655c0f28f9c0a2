#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// What every view says about a run, as plain text.

namespace mwbench {

/// "2027-01-31 23:59:59", from a summary's `started`.
std::string start_text(std::string started);

/// "64 KiB", "400 Hz", "3".
std::string setting_text(const Fields& settings, const std::string& name);

/// "64 KiB, 400 Hz, 3 subscribers": the traffic settings that are not at their default, less `omitted`.
std::string describe_case(const Fields& settings, const std::vector<std::string>& omitted = {});

/// "ping-pong", or "robot, stream control".
std::string stream_title(const std::string& scenario, const std::string& stream);

/// "ping-pong on mqtt, 10 B".
std::string describe_trial(const Trial& trial);

/// The flag that gives it more samples. A count would make streams that share a duration end apart.
std::string length_flag(const Trial& trial);

/// In the metric's unit; "-" if it was not measured.
std::string figure_text(const Metric& metric, std::optional<double> value);

/// "85.0 µs ±12.0 µs", or only the figure.
std::string with_clock_error(const std::string& figure, const ClockError& error);

Tone tone_of(Status status);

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

}  // namespace mwbench
