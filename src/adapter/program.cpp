#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "mwbench/broker.hpp"
#include "mwbench/errors.hpp"

namespace mwbench {

std::string require_program(std::string_view name, const std::vector<std::string>& folders,
                            std::string_view remedy) {
  std::vector<std::string> places;
  const char* path = std::getenv("PATH");
  std::istringstream entries(path == nullptr ? "" : path);
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) places.push_back(entry);
  }
  places.insert(places.end(), folders.begin(), folders.end());
  for (const auto& place : places) {
    const auto candidate = std::filesystem::absolute(place) / name;
    if (access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate)) return candidate;
  }
  throw NotInstalled("the program " + std::string(name) + " was not found; " + std::string(remedy));
}

}  // namespace mwbench
