#pragma once

#include <span>

#include "report/ranking.hpp"
#include "report/text_table.hpp"

namespace mwbench {

/// For each entry and limit, its worst repeat. It has no rows without a budget.
TextTable budget_table(const std::vector<Section>& sections);

/// The same at a glance, for the streams of one scenario: a row for each variant, a column for each stream.
/// It has no rows unless several streams have a budget, and none has several cases.
TextTable budget_grid(std::span<const Section> streams);

/// What the grid has no room for: for each stream, why a verdict does not follow from its figure.
std::vector<std::string> budget_remarks(std::span<const Section> streams);

}  // namespace mwbench
