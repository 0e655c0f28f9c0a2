#include "scenario/host_plan.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

using ByRole = std::map<std::string, std::vector<std::string>>;

// The errors quote nothing of a launcher.
ByRole by_role(const std::vector<std::string>& typed, const HostPlan& plan, std::string_view example) {
  ByRole values;
  for (const std::string_view text : typed) {
    const auto equals = std::min(text.find('='), text.size());
    const auto role = canonical_name(text.substr(0, equals));
    const auto value = trimmed(text.substr(std::min(equals + 1, text.size())));
    if (!plan.roles.contains(role) || value.empty()) {
      throw UsageError(fmt::format("write publisher, subscriber or broker, then =, as in {}", example));
    }
    values[role].emplace_back(value);
  }
  return values;
}

void add_launchers(HostPlan& plan, const ByRole& launchers) {
  for (const auto& [role, commands] : launchers) {
    if (role == "broker" && commands.size() > 1)
      throw UsageError("there is one broker, so give it one launcher");
    auto& places = plan.roles.at(role) = {};
    for (const auto& command : commands) {
      places.push_back(std::ranges::find(plan.hosts, command, &HostChoice::launcher) - plan.hosts.begin());
      if (places.back() < plan.hosts.size()) continue;
      if (plan.hosts.size() > most_hosts)
        throw UsageError(fmt::format("the limit is {} launchers", most_hosts));
      const auto number = commands.size() > 1 ? fmt::format(" number {}", places.size()) : "";
      plan.hosts.push_back(
          {.launcher = command, .name = fmt::format("the host of --launch {}{}", role, number)});
    }
  }
}

/// Gives each of a role's hosts its value, in the order of the launchers.
void deal(HostPlan& plan, const ByRole& given, std::string HostChoice::* member) {
  for (const auto& [role, values] : given) {
    const auto& places = plan.roles.at(role);
    if (values.size() != places.size()) {
      throw UsageError(
          fmt::format("{} has {} host(s) but {} value(s); give one for each, in the order of --launch", role,
                      places.size(), values.size()));
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      auto& host = plan.hosts[places[i]];
      if (!(host.*member).empty() && host.*member != values[i]) {
        throw UsageError(
            fmt::format("{} is given both {} and {}; keep one", host.name, host.*member, values[i]));
      }
      host.*member = values[i];
    }
  }
}

void check_address(const std::string& address) {
  in_addr parsed{};
  // A name is not taken, because each host could resolve it differently.
  if (inet_pton(AF_INET, address.c_str(), &parsed) != 1) {
    throw UsageError(fmt::format("\"{}\" is not an IPv4 address such as 192.168.1.20", address));
  }
  if (const auto first_byte = ntohl(parsed.s_addr) >> 24; first_byte == 0 || first_byte >= 224) {
    throw UsageError(fmt::format("{} is not the address of one host", address));
  }
}

void add_executables(HostPlan& plan, std::vector<std::string> typed) {
  if (!typed.empty() && !plan.launches()) throw UsageError("it needs --launch");
  std::string for_all;
  std::erase_if(typed, [&](const std::string& text) {
    if (text.find('=') != std::string::npos) return false;
    for_all = trimmed(text);
    return true;
  });
  deal(plan, by_role(typed, plan, "subscriber=/opt/bin/mwbench"), &HostChoice::executable);
  if (!plan.hosts.front().executable.empty()) throw UsageError("a role without --launch runs this mwbench");
  for (auto& host : plan.hosts) {
    if (host.executable.empty()) host.executable = for_all;
  }
}

}  // namespace

bool HostPlan::names_addresses() const {
  return std::ranges::any_of(hosts, [](const HostChoice& host) { return !host.address.empty(); });
}

std::vector<std::size_t> HostPlan::hosts_of(const Seats& seats) const {
  std::vector<std::size_t> places;
  std::map<bool, std::size_t> dealt;
  for (const auto& seat : seats) {
    const auto& choices = roles.find(seat.role())->second;
    places.push_back(choices[dealt[seat.subscribes]++ % choices.size()]);
  }
  return places;
}

HostPlan parse_host_plan(const std::vector<std::string>& launchers, const std::vector<std::string>& addresses,
                         const std::vector<std::string>& executables) {
  HostPlan plan;
  parse_at("--launch", [&] { add_launchers(plan, by_role(launchers, plan, "'subscriber=ssh robot'")); });
  parse_at("--address", [&] {
    const auto given = by_role(addresses, plan, "subscriber=192.168.1.20");
    for (const auto& role : given) std::ranges::for_each(role.second, check_address);
    deal(plan, given, &HostChoice::address);
  });
  parse_at("--remote-executable", [&] { add_executables(plan, executables); });
  return plan;
}

}  // namespace mwbench
