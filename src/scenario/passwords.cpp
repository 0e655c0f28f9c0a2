#include "scenario/passwords.hpp"

#include <uriparser/Uri.h>

#include <regex>

namespace mwbench {
namespace {

/// Group 1 is kept, and group 2 is the password.
const std::vector<std::regex>& password_patterns() {
  static const std::vector<std::regex> patterns{
      std::regex("^((?:[^@]*?//)?[^:@]*:)(.*)(?=@)"),
      std::regex("((?:password|passwd|secret|token)[a-z]*=)([^&;)]*)", std::regex::icase)};
  return patterns;
}

}  // namespace

std::string masked_url(std::string url) {
  if (url.size() > longest_url) return "***";
  for (const auto& pattern : password_patterns()) url = std::regex_replace(url, pattern, "$1***");
  return url;
}

std::vector<std::string> passwords_in(const std::string& url) {
  std::vector<std::string> found;
  for (const auto& pattern : password_patterns()) {
    for (std::sregex_iterator match(url.begin(), url.end(), pattern), end; match != end; ++match) {
      auto password = found.emplace_back(match->str(2));
      uriUnescapeInPlaceA(password.data());
      found.emplace_back(password.c_str());
    }
  }
  return found;
}

std::string without_url_passwords(std::string text) {
  for (auto at = text.find("://"); at != std::string::npos; at = text.find("://", at)) {
    const auto start = at + 1;
    const auto word = text.substr(start, text.find_first_of(" \n", start) - start);
    // An error's own closing quote is no part of the URL.
    const auto length = word.find_last_not_of("\";") + 1;
    const auto masked = masked_url(word.substr(0, length));
    text.replace(start, length, masked);
    at = start + masked.size();
  }
  return text;
}

}  // namespace mwbench
