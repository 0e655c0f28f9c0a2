#include "report/differences.hpp"

#include <fmt/format.h>

#include <set>

#include "report/hosts.hpp"
#include "report/wording.hpp"

namespace mwbench {
namespace {

using Names = std::set<std::string>;

/// Memory varies between boots, and what was permitted shows in the conditions in force.
const Names harmless_facts{"memory_bytes", "realtime_permitted", "idle_hold_permitted", "mwbench"};

Properties as_text(const Fields& fields) {
  Properties properties;
  for (const auto& [name, value] : fields) properties[name] = to_text(value);
  return properties;
}

Properties without(Properties properties, const Names& names) {
  std::erase_if(properties, [&](const auto& item) { return names.contains(item.first); });
  return properties;
}

Properties only(Properties properties, const Names& names) {
  std::erase_if(properties, [&](const auto& item) { return !names.contains(item.first); });
  return properties;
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
  auto found = launched_facts(trial, without, harmless_facts);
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
  const auto own = case_of(trial);
  std::vector<const Trial*> others;
  // A list applies to all streams alike, so those that ran together agree in what it varies.
  Properties varied;
  for (const auto& other : summary.trials) {
    if (other.scenario != trial.scenario || other.label != trial.label || !among_streams(other)) continue;
    if (other.repeat != trial.repeat) continue;
    if (other.stream == trial.stream) {
      std::ranges::set_difference(own, case_of(other), std::inserter(varied, varied.end()));
    } else {
      others.push_back(&other);
    }
  }
  Properties company;
  for (const auto* other : others) {
    if (!std::ranges::includes(case_of(*other), varied)) continue;
    company["stream " + other->stream] =
        fmt::format("{}, {}, {}", text_in(other->settings, "pattern"), describe_case(other->settings),
                    text_in(other->settings, "delivery"));
  }
  return company;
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
  add_differences(tested, build_of(old_trial), build_of(new_trial));
  const auto [old_versions, new_versions] = in_force([](const Trial& trial) { return trial.versions; });
  add_shared_differences(tested, old_versions, new_versions);
  return found;
}

}  // namespace mwbench
