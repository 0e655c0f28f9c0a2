#include "report/document.hpp"

namespace mwbench {

void Document::heading(std::string text) { blocks.push_back({Block::Kind::heading, std::move(text)}); }

void Document::paragraph(std::string text, Tone tone) {
  if (!text.empty()) blocks.push_back({Block::Kind::paragraph, std::move(text), tone});
}

void Document::table(TextTable table, std::string folded_under) {
  if (table.rows.empty()) return;
  blocks.push_back({.kind = Block::Kind::table, .text = std::move(folded_under), .table = std::move(table)});
}

}  // namespace mwbench
