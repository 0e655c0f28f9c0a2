#pragma once

#include "report/ranking.hpp"
#include "report/text_table.hpp"

// The words and tables of a report, which the page and the Markdown view both show.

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

/// The ranked tables, budgets, notices and conditions of a run.
Document document_of(const Summary& summary);

/// For each scenario with streams: how each fared against its budget, and how much the others delay one.
void add_stream_overviews(Document& document, const std::vector<Section>& sections);

/// Those whose budgets are not in such an overview.
std::vector<Section> without_overview(const std::vector<Section>& sections);

/// Notices and conditions alone, with `whose` after each heading.
void add_notices_and_conditions(Document& document, const Summary& summary, const std::string& whose = {});

/// "2027-01-31 23:59:59", from a summary's `started`.
std::string start_text(std::string started);

std::string as_markdown(const Document& document);

/// Without the tables for reference.
void show_document(TerminalText& out, const Document& document);

}  // namespace mwbench
