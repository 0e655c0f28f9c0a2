#include "report/pairing.hpp"

#include <functional>
#include <regex>

#include "scenario/settings.hpp"

namespace mwbench {
namespace {

bool chooses_build(const Properties::value_type& option) {
  return option.first == "executable" || option.first == "library_path";
}

std::vector<Entry> entries_of(const Side& side) {
  std::vector<Entry> entries;
  for (auto& section : rank(*side.summary)) {
    for (auto& one_case : section.cases) {
      // By label, since an order by speed would change from night to night.
      std::ranges::sort(one_case.entries, {}, [](const Entry& entry) { return entry.first().label; });
      for (auto& entry : one_case.entries) {
        if (!side.label || entry.first().label == side.label) entries.push_back(std::move(entry));
      }
    }
  }
  return entries;
}

enum class VariantBy { label, configuration, transport };
enum class CaseBy { listed_settings, size, nothing };

/// Ever looser ways to tell that two entries of a scenario are the same. A label holds ports and paths.
constexpr std::array<std::pair<VariantBy, CaseBy>, 5> likenesses{{
    {VariantBy::label, CaseBy::listed_settings},
    {VariantBy::configuration, CaseBy::listed_settings},
    {VariantBy::transport, CaseBy::listed_settings},
    {VariantBy::label, CaseBy::size},
    {VariantBy::label, CaseBy::nothing},
}};

using Key = std::tuple<std::string, std::string, std::string, Properties, Properties>;

Key key_of(const Trial& trial, const Side& side, VariantBy variant_by, CaseBy case_by) {
  Key key{trial.scenario, trial.stream, "", {}, {}};
  auto& [scenario, stream, variant, options, settings] = key;
  if (!side.label) variant = variant_by == VariantBy::label ? trial.label : trial.transport;
  if (!side.label && variant_by == VariantBy::configuration) options = configuration_of(trial);
  if (case_by == CaseBy::listed_settings) settings = case_of(trial);
  if (case_by == CaseBy::size) settings["size"] = text_in(trial.settings, "size");
  return key;
}

}  // namespace

Properties case_of(const Trial& trial) {
  Properties listed;
  for (const auto& row : setting_table()) {
    if (row.shape == SettingSpec::Shape::list) listed[row.name] = text_in(trial.settings, row.name);
  }
  return listed;
}

Properties configuration_of(const Trial& trial) {
  static const std::regex port(R"(:\d+(?![\w:\]]))");
  auto options = trial.options;
  std::erase_if(options, chooses_build);
  // Domains and ports only keep runs apart.
  options.erase("domain");
  options.erase("port");
  if (const auto url = options.find("url"); url != options.end()) {
    url->second = std::regex_replace(url->second, port, "");
  }
  return options;
}

Properties build_of(const Trial& trial) {
  auto options = trial.options;
  std::erase_if(options, std::not_fn(chooses_build));
  return options;
}

std::vector<Counterparts> pair_up(const Side& before, const Side& after) {
  const std::array sides{&before, &after};
  const std::array entries{entries_of(before), entries_of(after)};
  std::vector<Counterparts> pairs;
  for (const auto& entry : entries[0]) pairs.push_back({entry});
  std::vector<bool> taken(entries[1].size());
  for (const auto& [variant_by, case_by] : likenesses) {
    std::map<Key, std::array<std::vector<std::size_t>, 2>> alike;
    for (const std::size_t side : {0, 1}) {
      for (std::size_t i = 0; i < entries[side].size(); ++i) {
        alike[key_of(entries[side][i].first(), *sides[side], variant_by, case_by)][side].push_back(i);
      }
    }
    for (const auto& group : alike) {
      const auto& [ours, theirs] = group.second;
      if (ours.size() != 1 || theirs.size() != 1 || pairs[ours[0]].after || taken[theirs[0]]) continue;
      pairs[ours[0]].after = entries[1][theirs[0]];
      taken[theirs[0]] = true;
    }
  }
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (!taken[i]) pairs.push_back({std::nullopt, entries[1][i]});
  }
  return pairs;
}

}  // namespace mwbench
