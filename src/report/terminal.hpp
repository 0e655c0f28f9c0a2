#pragma once

#include "report/text_table.hpp"
#include "results/summary.hpp"

namespace mwbench {

/// The tables, budgets, notices and conditions of a run.
void show_summary(TerminalText& out, const Summary& summary);

/// The last two alone.
void show_notices_and_conditions(TerminalText& out, const Summary& summary);

}  // namespace mwbench
