#include "report/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mwbench {
namespace {

/// Whether the character at `at` could start markup there. The rest stay bare, so that the source reads well
/// too.
bool is_markup(std::string_view text, std::size_t at) {
  static constexpr std::string_view anywhere = "\\`*_[]<>&|~#$@{}";
  const std::string_view before = text.substr(0, at);
  const std::string_view rest = text.substr(at);
  if (anywhere.find(text[at]) != std::string_view::npos) return true;
  if (rest.starts_with("://") || (text[at] == '.' && before.ends_with("www"))) return true;
  if (at == 0) return text[at] == '-' || text[at] == '+' || text[at] == '=';
  const bool ends_word = rest.size() == 1 || rest[1] == ' ';
  const bool numbers_a_list = ends_word && before.find_first_not_of("0123456789") == std::string_view::npos;
  return (text[at] == '.' || text[at] == ')') && numbers_a_list;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  // An indented line would be code.
  line.erase(0, line.find_first_not_of(' '));
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at)
    escaped.append(is_markup(line, at) ? 1 : 0, '\\') += line[at];
  return escaped;
}

std::string markdown_table(const TextTable& table) {
  if (table.rows.empty()) return {};
  std::vector<std::string> lines(table.rows.size() + 2, "|");
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row.cells[i].empty(); })) continue;
    lines[0] += " " + markdown_text(table.columns[i].title) + " |";
    lines[1] += table.columns[i].numeric ? " ---: |" : " --- |";
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      lines[row + 2] += " " + markdown_text(table.rows[row].cells[i]) + " |";
    }
  }
  std::string text;
  for (const auto& line : lines) text += line + "\n";
  return text;
}

std::string as_markdown(const Document& document) {
  auto text = fmt::format("# {}\n\n{}\n", markdown_text(document.title), markdown_text(document.subtitle));
  for (const auto& block : document.blocks) {
    const auto words = markdown_text(block.text);
    switch (block.kind) {
      case Block::Kind::heading:
        text += fmt::format("\n## {}\n", words);
        break;
      case Block::Kind::paragraph:
        text += fmt::format("\n{}\n", words);
        break;
      case Block::Kind::notice:
        text += fmt::format("\n- {}  \n  {}\n", words, markdown_text(block.detail));
        break;
      case Block::Kind::table:
        // A folded table's title is mwbench's own text, never a user's.
        text += words.empty() ? "\n" + markdown_table(block.table)
                              : fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n",
                                            block.text, markdown_table(block.table));
        break;
    }
  }
  return text;
}

}  // namespace mwbench
