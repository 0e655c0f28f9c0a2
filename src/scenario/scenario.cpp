#include "scenario/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "scenario/text.hpp"
#include "system/embedded.hpp"

namespace mwbench {

void Scenario::give_way_to(const Scenario& flags) {
  if (flags.settings.contains("count") || flags.settings.contains("duration")) {
    settings.erase("count");
    settings.erase("duration");
  }
  // A file's arrivals belong to its rate, and its watermark to its echo.
  if (const auto rate = flags.settings.find("rate");
      rate != flags.settings.end() && canonical_name(rate->second.text) == "max") {
    settings.erase("arrivals");
  }
  if (const auto pattern = flags.settings.find("pattern");
      pattern != flags.settings.end() && canonical_name(pattern->second.text) == "one_way") {
    settings.erase("watermark");
  }
  for (const auto& given : flags.settings) settings.erase(given.first);
  if (flags.budget) budget.reset();
}

void Scenario::override_with(const Scenario& flags) {
  give_way_to(flags);
  for (auto& stream : streams) stream.give_way_to(flags);
  settings.insert(flags.settings.begin(), flags.settings.end());
  if (!flags.transports.empty()) transports = flags.transports;
  if (flags.budget) budget = flags.budget;
}

std::vector<std::string> shipped_scenario_names() {
  std::vector<std::string> names;
  for (const auto& file : embedded_scenarios())
    names.emplace_back(file.first.substr(0, file.first.rfind('.')));
  std::ranges::stable_partition(names, [](const auto& name) { return name.find('/') == std::string::npos; });
  return names;
}

Scenario load_scenario(const std::string& name_or_file) {
  std::error_code absent;
  const auto names = shipped_scenario_names();
  const auto name = std::ranges::find(names, canonical_name(name_or_file), canonical_name);
  if (name != names.end()) return parse_scenario(embedded_scenarios().at(*name + ".json"), *name);
  if (!std::filesystem::exists(name_or_file, absent)) {
    throw UsageError(fmt::format("\"{}\" is neither a file nor a shipped scenario; {}", name_or_file,
                                 suggestion(name_or_file, names)));
  }
  std::ifstream file(name_or_file, std::ios::binary);
  std::string text(largest_scenario_file + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw UsageError(fmt::format("cannot read {}: {}", name_or_file, std::strerror(errno)));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  return parse_scenario(text, name_or_file);
}

}  // namespace mwbench
