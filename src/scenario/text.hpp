#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mwbench {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);

/// The trimmed parts between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

/// A key, option or choice as people type it, in canonical spelling: lower case, with _ for -.
std::string canonical_name(std::string_view typed);

/// Ends an error message: the nearest of `known` if `typed` is close to it, or else all of them.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

/// Returns the one of `choices` that was typed. Throws a UsageError if none was.
std::string parse_choice(std::string_view typed, const std::vector<std::string>& choices);

bool parse_boolean(std::string_view typed);

}  // namespace mwbench
