#include "scenario/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    auto diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const auto replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const auto end = text.find(separator);
    parts.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string canonical_name(std::string_view typed) {
  auto name = lowercase(trimmed(typed));
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return name;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const auto distance = [name = canonical_name(typed)](const std::string& candidate) {
    const auto known_name = canonical_name(candidate);
    // Swapped letters are one slip, not two.
    const bool swapped = name != known_name && std::ranges::is_permutation(name, known_name);
    return edit_distance(name, known_name) - (swapped ? 1 : 0);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= 1 + nearest->size() / 4) {
    return fmt::format("did you mean \"{}\"?", *nearest);
  }
  return fmt::format("use one of {}", fmt::join(known, ", "));
}

std::string parse_choice(std::string_view typed, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, canonical_name(typed), canonical_name);
  if (found == choices.end()) {
    throw UsageError(fmt::format("unknown value \"{}\"; {}", typed, suggestion(typed, choices)));
  }
  return *found;
}

bool parse_boolean(std::string_view typed) {
  const auto word = canonical_name(typed);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw UsageError(fmt::format("\"{}\" is neither true nor false", typed));
}

}  // namespace mwbench
