#pragma once

#include "results/summary.hpp"

namespace mwbench {

/// Lines of summary.csv. Text never reads as a spreadsheet formula.
std::string summary_csv_header();
std::string summary_csv_row(const Trial& trial);

}  // namespace mwbench
