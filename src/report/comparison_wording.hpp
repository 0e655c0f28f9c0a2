#pragma once

#include "report/comparison.hpp"
#include "report/text_table.hpp"

// What every view says about a comparison, as plain text.

namespace mwbench {

Tone tone_of(Judgement judgement);

/// "Failed: 1 regression, 3 unchanged".
std::string describe_outcome(const Comparison& comparison);

/// The two sides and the rules, a line each.
std::vector<std::string> describe_sides(const Comparison& comparison);

/// The comparison's own, then one for each kind of difference between the sides.
std::vector<Notice> notices_of(const Comparison& comparison);

/// "mqtt, 10 B, watermark 1".
std::string describe_subject(const GateCheck& check);

/// "p99", or "trial".
std::string figure_name(const GateCheck& check);

/// The reason, or the repeats that it would take; it may be empty.
std::string remark_on(const GateCheck& check);

/// In one line: "regression: 10.0 µs to 12.0 µs, +20.0% (+18.2% to +21.5%), p 0.001".
std::string describe_check(const GateCheck& check);

/// A row for each check that `wanted` accepts.
TextTable check_table(const Comparison& comparison, bool (*wanted)(const GateCheck&));

}  // namespace mwbench
