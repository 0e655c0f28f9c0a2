#include "report/text_table.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace mwbench {
namespace {

std::size_t width_of(std::string_view text) {
  // The bytes that continue a UTF-8 character take no room.
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for (const unsigned char byte : text) {
    // U+0080 to U+009F are controls too.
    const bool high_control = byte >= 0x80 && byte <= 0x9F && safe.ends_with('\xC2');
    if (high_control) safe.pop_back();
    safe += high_control || byte == 0x7F || (byte < ' ' && byte != '\n') ? '?' : static_cast<char>(byte);
  }
  return safe;
}

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string TerminalText::painted(const std::string& text, Tone tone) const {
  static constexpr std::array codes{"", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[31m"};
  return colour_ && tone != Tone::plain ? codes.at(static_cast<std::size_t>(tone)) + text + "\033[0m" : text;
}

TerminalText& TerminalText::line(std::string_view text, Tone tone) {
  std::string indented;
  for (const char letter : printable(text)) indented.append(1, letter).append(letter == '\n' ? 6 : 0, ' ');
  text_ += painted(indented, tone) + "\n";
  return *this;
}

TerminalText& TerminalText::table(const TextTable& table) {
  TextTable::Row header{.tone = Tone::faint};
  std::vector<std::size_t> widths;
  for (const auto& column : table.columns) {
    std::size_t widest = 0;
    for (const auto& row : table.rows) widest = std::max(widest, width_of(row.cells[widths.size()]));
    widths.push_back(widest == 0 ? 0 : std::max(widest, width_of(column.title)));
    header.cells.push_back(column.title);
  }
  const auto add = [&](const TextTable::Row& row) {
    std::string text;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row.cells[i]), ' ');
      const auto cell =
          painted(printable(row.cells[i]), row.cell_tones.empty() ? Tone::plain : row.cell_tones[i]);
      text.append("  ").append(table.columns[i].numeric ? padding + cell : cell + padding);
    }
    std::ranges::replace(text, '\n', ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    if (!text.empty()) text_ += painted(text, row.tone) + "\n";
  };
  add(header);
  std::ranges::for_each(table.rows, add);
  return *this;
}

}  // namespace mwbench
