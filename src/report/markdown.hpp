#pragma once

#include "report/document.hpp"

namespace mwbench {

/// On one line, and never read as markup, HTML, a link or a table's rule.
std::string markdown_text(std::string_view text);

/// Escapes every cell. Columns with nothing in them are left out; a table without rows is empty.
std::string markdown_table(const TextTable& table);

std::string as_markdown(const Document& document);

}  // namespace mwbench
