#pragma once

#include "report/document.hpp"
#include "results/summary.hpp"

namespace mwbench {

/// The tables, budgets, notices and conditions of a run.
void show_summary(TerminalText& out, const Summary& summary);

/// Without the tables for reference.
void show_document(TerminalText& out, const Document& document);

}  // namespace mwbench
