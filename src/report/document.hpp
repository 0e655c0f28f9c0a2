#pragma once

#include "report/text_table.hpp"

// The words and tables of a report, for the page, Markdown or the terminal to show.

namespace mwbench {

/// Plain text, not yet escaped for any medium.
struct Block {
  enum class Kind {
    heading,
    paragraph,
    /// `text` is the finding, and `detail` what to do about it.
    notice,
    /// With a `text`, a table for reference, folded away under that title.
    table,
  };

  Kind kind;
  std::string text;
  Tone tone = Tone::plain;
  std::string detail;
  TextTable table;
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Block> blocks;

  // These add nothing when given nothing.
  void heading(std::string text);
  void paragraph(std::string text, Tone tone = Tone::plain);
  void table(TextTable table, std::string folded_under = {});
};

}  // namespace mwbench
