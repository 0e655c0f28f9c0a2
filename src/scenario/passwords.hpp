#pragma once

#include <string>
#include <vector>

// A URL's password stands before an @, or, for a JMS provider, in a parameter.

namespace mwbench {

/// std::regex recurses for each letter, so longer text could overflow the stack.
inline constexpr std::size_t longest_url = 4096;

/// With *** for each password, or for all of one that is over `longest_url`.
std::string masked_url(std::string url);

/// As typed and as decoded. `url` is at most `longest_url` long.
std::vector<std::string> passwords_in(const std::string& url);

/// For text that quotes what the user typed, which may hold a URL anywhere.
std::string without_url_passwords(std::string text);

}  // namespace mwbench
