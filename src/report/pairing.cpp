#include "report/pairing.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "report/hosts.hpp"
#include "report/wording.hpp"
#include "scenario/settings.hpp"

namespace mwbench {
namespace {

using Names = std::set<std::string>;

/// Options that choose the code under test.
const Names build_options{"executable", "library_path"};
/// Options that only keep runs apart.
const Names address_options{"domain", "port"};
/// Memory varies between boots, and what was permitted shows in the conditions in force.
const Names harmless_facts{"memory_bytes", "realtime_permitted", "idle_hold_permitted", "mwbench"};

Properties as_text(const Fields& fields) {
  Properties properties;
  for (const auto& [name, value] : fields) properties[name] = to_text(value);
  return properties;
}

template <typename Map>
Map without(Map map, const Names& names) {
  std::erase_if(map, [&](const auto& item) { return names.contains(item.first); });
  return map;
}

Properties only(Properties properties, const Names& names) {
  std::erase_if(properties, [&](const auto& item) { return !names.contains(item.first); });
  return properties;
}

/// The options that shape the measurement.
Properties configuration_of(const Trial& trial) {
  static const std::regex port(R"(:\d+(?![\w:\]]))");
  auto options = without(without(trial.options, build_options), address_options);
  if (const auto url = options.find("url"); url != options.end()) {
    url->second = std::regex_replace(url->second, port, "");
  }
  return options;
}

/// The settings that tell the cases of one scenario apart.
Properties case_of(const Trial& trial) {
  Properties listed;
  for (const auto& row : setting_table()) {
    if (row.shape == SettingSpec::Shape::list) listed[row.name] = text_in(trial.settings, row.name);
  }
  return listed;
}

/// What a trial says of each launched host: `only` these facts, or all `without` them.
Properties launched_facts(const Trial& trial, Properties (*choose)(Properties, const Names&),
                          const Names& facts) {
  Properties found;
  const auto names = host_names(trial);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!trial.hosts[i].launched) continue;
    for (const auto& [fact, value] : choose(as_text(trial.hosts[i].environment), facts)) {
      found[names[i] + " " + fact] = value;
    }
  }
  return found;
}

/// Where its processes ran.
Properties hosts_of(const Trial& trial) {
  auto found = launched_facts(trial, without<Properties>, harmless_facts);
  const auto names = host_names(trial);
  found["hosts"] = names.empty() ? "local host" : fmt::format("{}", fmt::join(names, ", "));
  for (std::size_t i = 0; i < names.size(); ++i) {
    found[names[i] + " roles"] = fmt::format("{}", fmt::join(trial.hosts[i].roles, ", "));
    found[names[i] + " address"] = trial.hosts[i].address.value_or("");
  }
  return found;
}

/// The traffic of the streams that ran beside it.
Properties company_of(const Trial& trial, const Summary& summary) {
  if (!among_streams(trial)) return {};
  std::map<std::string, Names> traffic;
  for (const auto& other : summary.trials) {
    if (other.scenario != trial.scenario || other.stream == trial.stream || !among_streams(other)) continue;
    traffic[other.stream].insert(fmt::format("{}, {}, {}", text_in(other.settings, "pattern"),
                                             describe_case(other.settings),
                                             text_in(other.settings, "delivery")));
  }
  Properties company;
  for (const auto& [stream, cases] : traffic)
    company["stream " + stream] = fmt::format("{}", fmt::join(cases, " and "));
  return company;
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
  if (case_by != CaseBy::nothing) settings = case_of(trial);
  if (case_by == CaseBy::size) settings = only(settings, {"size"});
  return key;
}

/// Every value that the repeats had, since one of them may have lost its priority, say.
Properties over_repeats(const Entry& entry, Properties (*read)(const Trial&)) {
  std::map<std::string, Names> seen;
  for (const auto* trial : entry.repeats) {
    if (!trial->measured()) continue;
    for (const auto& [name, value] : read(*trial)) seen[name].insert(value.empty() ? "none" : value);
  }
  Properties merged;
  for (const auto& [name, values] : seen) merged[name] = fmt::format("{}", fmt::join(values, " and "));
  return merged;
}

void add_differences(std::vector<Difference>& found, const Properties& before, const Properties& after) {
  const auto value_in = [](const Properties& properties, const std::string& name) {
    const auto item = properties.find(name);
    return item == properties.end() || item->second.empty() ? "none" : item->second;
  };
  auto both = before;
  both.insert(after.begin(), after.end());
  for (const auto& item : both) {
    Difference one{item.first, value_in(before, item.first), value_in(after, item.first)};
    if (one.before != one.after && std::ranges::count(found, one) == 0) found.push_back(std::move(one));
  }
}

/// So that a setting or fact that only a later release records is no difference.
void add_shared_differences(std::vector<Difference>& found, Properties before, Properties after) {
  std::erase_if(before, [&](const auto& item) { return !after.contains(item.first); });
  std::erase_if(after, [&](const auto& item) { return !before.contains(item.first); });
  add_differences(found, before, after);
}

}  // namespace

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

Differences differences_between(const Side& before, const Side& after, const Counterparts& pair) {
  Differences found;
  auto& [unlike, tested] = found;
  const auto& old_trial = pair.before->first();
  const auto& new_trial = pair.after->first();
  const auto old_host = as_text(before.summary->environment);
  const auto new_host = as_text(after.summary->environment);
  const auto in_force = [&](Properties (*read)(const Trial&)) {
    return std::pair(over_repeats(*pair.before, read), over_repeats(*pair.after, read));
  };
  // With two labels, all that follows from the choice of variant is what the user asks about.
  auto& of_variant = before.label == after.label ? unlike : tested;

  add_shared_differences(unlike, without(old_host, harmless_facts), without(new_host, harmless_facts));
  add_shared_differences(unlike, as_text(old_trial.settings), as_text(new_trial.settings));
  add_differences(unlike, company_of(old_trial, *before.summary), company_of(new_trial, *after.summary));
  // Of two labels, one may have a broker on a host of its own.
  const auto [old_hosts, new_hosts] = in_force(hosts_of);
  add_shared_differences(of_variant, old_hosts, new_hosts);
  const auto [old_conditions, new_conditions] =
      in_force([](const Trial& t) { return as_text(t.conditions); });
  const Names scheduling{"priority", "pinned", "cpu_idle"};
  add_shared_differences(unlike, only(old_conditions, scheduling), only(new_conditions, scheduling));
  add_differences(of_variant, {{"transport", old_trial.transport}}, {{"transport", new_trial.transport}});
  if (old_trial.transport == new_trial.transport) {
    add_differences(of_variant, configuration_of(old_trial), configuration_of(new_trial));
  }
  add_shared_differences(of_variant, without(old_conditions, scheduling),
                         without(new_conditions, scheduling));

  add_differences(tested, only(old_host, {"mwbench"}), only(new_host, {"mwbench"}));
  const auto [old_builds, new_builds] =
      in_force([](const Trial& t) { return launched_facts(t, only, {"mwbench"}); });
  add_shared_differences(tested, old_builds, new_builds);
  add_differences(tested, only(old_trial.options, build_options), only(new_trial.options, build_options));
  const auto [old_versions, new_versions] = in_force([](const Trial& trial) { return trial.versions; });
  add_shared_differences(tested, old_versions, new_versions);
  return found;
}

}  // namespace mwbench
