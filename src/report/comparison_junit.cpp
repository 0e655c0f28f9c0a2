#include <fmt/format.h>

#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "report/comparison_views.hpp"
#include "report/comparison_wording.hpp"

namespace mwbench {
namespace {

using Element = boost::property_tree::ptree;

/// XML has no escape for control characters, U+FFFE or U+FFFF.
std::string xml_safe(std::string_view text) {
  auto safe = printable(text);
  for (const std::string_view forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (auto at = safe.find(forbidden); at != std::string::npos; at = safe.find(forbidden, at)) {
      safe.replace(at, forbidden.size(), "?");
    }
  }
  return safe;
}

/// The element that marks a test case; empty for one that passed.
std::string mark_of(const Comparison& comparison, Judgement judgement) {
  if (judgement == Judgement::regression) return "failure";
  if (!comparison.passes(judgement)) return "error";
  return judgement == Judgement::inconclusive ? "skipped" : "";
}

}  // namespace

std::string comparison_as_junit(const Comparison& comparison) {
  Element document;
  auto& suite = document.add("testsuites.testsuite", "");
  std::map<std::string, std::size_t> marks;
  for (const auto& check : comparison.checks) {
    auto& test = suite.add("testcase", "");
    test.put("<xmlattr>.classname", check.trial() == nullptr ? "mwbench" : xml_safe(check.trial()->scenario));
    test.put("<xmlattr>.name", xml_safe(describe_subject(check) + ": " + figure_name(check)));
    const auto description = xml_safe(describe_check(check));
    const auto mark = mark_of(comparison, check.judgement);
    // Some CI servers show the attribute, and others the text.
    auto& detail = test.add(mark.empty() ? "system-out" : mark, description);
    if (!mark.empty()) detail.put("<xmlattr>.message", description);
    ++marks[mark];
  }
  suite.put("<xmlattr>.name", "mwbench compare");
  suite.put("<xmlattr>.tests", comparison.checks.size());
  suite.put("<xmlattr>.failures", marks["failure"]);
  suite.put("<xmlattr>.errors", marks["error"]);
  suite.put("<xmlattr>.skipped", marks["skipped"]);
  std::string notes = describe_outcome(comparison);
  for (const auto& notice : notices_of(comparison))
    notes += fmt::format("\n{}: {}", notice.code, notice.message);
  suite.add("system-out", xml_safe(notes));

  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return text.str();
}

}  // namespace mwbench
