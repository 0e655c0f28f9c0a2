#include "scenario/cpu_choice.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {

Cpus parse_cpu_list(std::string_view text) {
  Cpus cpus;
  if (trimmed(text).empty()) return cpus;
  for (const auto& item : split(text, ',')) {
    const auto ends = split(item, '-');
    const auto first = parse_count(ends.front());
    const auto last = parse_count(ends.back());
    if (ends.size() > 2 || first > last || last >= CPU_SETSIZE) {
      throw UsageError(fmt::format("\"{}\" is not a CPU below {} or a range such as 2-5", item, CPU_SETSIZE));
    }
    for (auto cpu = static_cast<int>(first); cpu <= static_cast<int>(last); ++cpu) {
      if (!contains(cpus, cpu)) cpus.push_back(cpu);
    }
  }
  return cpus;
}

CpuChoice parse_cpu_choice(std::string_view text) {
  text = trimmed(text);
  if (!text.empty() && text.front() >= '0' && text.front() <= '9') return {.pool = parse_cpu_list(text)};
  if (text.find('=') == std::string_view::npos)
    return {.pinned = parse_choice(text, {"auto", "none"}) == "auto"};
  CpuChoice choice;
  for (const auto& item : split(text, ':')) {
    const auto sides = split(item, '=');
    const auto role = parse_choice(sides.front(), {"publisher", "subscriber", "broker"});
    auto& cpus = role == "publisher" ? choice.publisher
                 : role == "broker"  ? choice.broker
                                     : choice.subscriber;
    if (sides.size() != 2 || sides.back().empty() || !cpus.empty()) {
      throw UsageError("give each role one list, as in publisher=2:subscriber=3-5:broker=6");
    }
    cpus = parse_cpu_list(sides.back());
  }
  return choice;
}

std::string to_text(const CpuChoice& choice) {
  if (!choice.pinned) return "none";
  std::vector<std::string> parts;
  const auto add = [&](std::string_view role, const Cpus& cpus) {
    if (!cpus.empty()) parts.push_back(fmt::format("{}{}", role, fmt::join(cpus, ",")));
  };
  add("", choice.pool);
  add("publisher=", choice.publisher);
  add("subscriber=", choice.subscriber);
  add("broker=", choice.broker);
  return parts.empty() ? "auto" : fmt::format("{}", fmt::join(parts, ":"));
}

}  // namespace mwbench
