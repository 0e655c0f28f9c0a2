#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// How much the other streams delay one that also ran by itself.

namespace mwbench {

/// The same variant and case as `together`, run by itself; null if it was not.
const Entry* alone_of(const Entry& together, const std::vector<Section>& sections);

/// Least delayed first. It has no rows unless the section's stream also ran by itself.
TextTable interference_table(const Section& section, const std::vector<Section>& sections);

}  // namespace mwbench
