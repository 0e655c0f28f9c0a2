#include "report/hosts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/clock_error.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

/// One host over all trials.
struct Host {
  std::string name;
  /// From the last trial that has its clock, or else the first.
  const HostRecord* record;
  std::set<std::string> roles;
  ClockError error;
};

std::vector<Host> hosts_of(const Summary& summary) {
  std::vector<Host> hosts;
  for (const auto& trial : summary.trials) {
    const auto names = host_names(trial);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto& record = trial.hosts[i];
      auto host = std::ranges::find(hosts, names[i], &Host::name);
      if (host == hosts.end()) host = hosts.insert(host, {names[i], &record});
      host->roles.insert(record.roles.begin(), record.roles.end());
      if (!record.clock) continue;
      host->record = &record;
      host->error.add({static_cast<double>(record.clock->error_ns)});
    }
  }
  return hosts;
}

}  // namespace

std::string describe_machine(const Fields& environment) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view before, std::string_view name, std::string_view after = "") {
    const auto fact = text_in(environment, name);
    if (!fact.empty()) parts.push_back(fmt::format("{}{}{}", before, fact, after));
  };
  add("", "host");
  add("", "cpu");
  add("", "cpu_count", " CPUs");
  if (text_in(environment, "virtual_machine") == "true") parts.emplace_back("virtual machine");
  add("", "os");
  add("Linux ", "kernel");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> host_names(const Trial& trial) {
  std::vector<std::string> names;
  std::map<std::string, int> seen;
  for (const auto& host : trial.hosts) {
    auto roles = host.roles;
    // Only some transports have a broker, and the workers' host is the same one without it.
    if (roles.size() > 1) std::erase(roles, "broker");
    const auto name = host.launched ? fmt::format("{} host", fmt::join(roles, " and ")) : "local host";
    const int number = ++seen[name];
    names.push_back(number == 1 ? name : fmt::format("{} {}", name, number));
  }
  return names;
}

TextTable host_table(const Summary& summary) {
  TextTable table{{{"host"},
                   {"roles"},
                   {"address"},
                   {"clock offset", true},
                   {"drift", true},
                   {"clock error", true},
                   {"machine"}}};
  for (const auto& [name, record, roles, error] : hosts_of(summary)) {
    const auto& clock = record->clock;
    table.rows.push_back({{name, fmt::format("{}", fmt::join(roles, ", ")), record->address.value_or(""),
                           clock              ? format_time(static_cast<double>(clock->offset_ns))
                           : record->launched ? "same clock"
                                              : "",
                           clock ? fmt::format("{:+.1f} ppm", clock->drift_ppm) : "", error.text(),
                           describe_machine(record->environment)}});
  }
  return table;
}

TextTable fact_table(const Summary& summary) {
  auto launched = hosts_of(summary);
  std::erase_if(launched, [](const Host& host) { return !host.record->launched; });
  TextTable table{{{"fact"}, {launched.empty() ? "value" : "local host"}}};
  for (const auto& host : launched) table.columns.push_back({host.name});
  for (const auto& [name, value] : summary.environment) {
    std::vector cells{name, to_text(value)};
    for (const auto& host : launched) cells.push_back(text_in(host.record->environment, name));
    if (std::ranges::count(cells, "") + 1 < std::ssize(cells)) table.rows.push_back({std::move(cells)});
  }
  return table;
}

}  // namespace mwbench
