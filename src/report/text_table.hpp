#pragma once

#include <string>
#include <vector>

namespace mwbench {

enum class Tone { plain, strong, faint, good, warning, bad };

/// Text that is ready to show, but not yet escaped for any medium.
struct TextTable {
  struct Column {
    std::string title;
    bool numeric = false;
  };
  struct Row {
    std::vector<std::string> cells;
    Tone tone = Tone::plain;
    /// If not empty, one for each cell, in place of `tone`.
    std::vector<Tone> cell_tones{};
  };

  std::vector<Column> columns;
  std::vector<Row> rows;
};

/// Builds text for a terminal. Users' and brokers' text can never hold a control sequence.
class TerminalText {
 public:
  explicit TerminalText(bool colour) : colour_(colour) {}

  /// Further lines of `text` are indented under the first.
  TerminalText& line(std::string_view text = {}, Tone tone = Tone::plain);
  /// Columns with nothing in them are left out.
  TerminalText& table(const TextTable& table);

  const std::string& text() const { return text_; }

 private:
  /// `text` must be printable.
  std::string painted(const std::string& text, Tone tone) const;

  bool colour_;
  std::string text_;
};

/// With "?" for each control character other than a line break.
std::string printable(std::string_view text);

/// On a terminal, unless NO_COLOR or TERM=dumb says otherwise.
bool wants_colour(int descriptor);

}  // namespace mwbench
