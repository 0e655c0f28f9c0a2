#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// The ranked tables of a run, and the words around them.

namespace mwbench {

/// The median of the repeats, marked if it has too few samples behind it.
std::string percentile_text(const Entry& entry, const Metric& metric);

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

/// The answers of `mwbench capacity`. It has no rows for another run.
TextTable capacity_table(const Summary& summary);

}  // namespace mwbench
