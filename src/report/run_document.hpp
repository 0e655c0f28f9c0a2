#pragma once

#include "report/document.hpp"
#include "report/ranking.hpp"

namespace mwbench {

/// The ranked tables, budgets, notices and conditions of a run.
Document document_of(const Summary& summary);

/// For each scenario with streams: how each fared against its budget, and how much the others delay one.
void add_stream_overviews(Document& document, const std::vector<Section>& sections);

/// Those whose budgets are not in such an overview.
std::vector<Section> without_overview(const std::vector<Section>& sections);

/// Notices and conditions alone, with `whose` after each heading.
void add_notices_and_conditions(Document& document, const Summary& summary, const std::string& whose = {});

}  // namespace mwbench
