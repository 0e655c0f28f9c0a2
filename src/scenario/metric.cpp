#include "scenario/metric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "mwbench/errors.hpp"
#include "scenario/text.hpp"

namespace mwbench {
namespace {

using Names = std::vector<std::string>;

/// Every spelling, in canonical form.
std::map<std::string, Metric> spellings() {
  std::map<std::string, Metric> known{{"throughput", {"throughput", "received_per_s"}}};
  const auto add = [&](const std::string& group, const Names& names, const Names& prefixes) {
    for (const auto& prefix : prefixes) {
      for (const auto& name : names) known[prefix + name] = {group, name};
      if (known.contains(prefix + "p50")) known[prefix + "median"] = known[prefix + "p50"];
    }
  };
  add("messages", count_names(), {"messages_", ""});
  add("throughput", throughput_names(), {"throughput_", ""});
  add("", statistic_names(), {""});
  for (const auto& series : series_names()) {
    add(series + "_ns", statistic_names(), {series + "_", series + "_ns_"});
  }
  return known;
}

bool is_like_a_percentile(std::string_view name) {
  const auto letter = name.find_last_not_of("0123456789_");
  return letter != std::string_view::npos && name[letter] == 'p' && letter + 1 < name.size();
}

}  // namespace

Names count_names() {
  return {"sent", "unsent", "expected", "received", "lost", "duplicated", "reordered", "corrupt"};
}
Names throughput_names() { return {"sent_per_s", "received_per_s", "bytes_per_s"}; }
Names series_names() { return {"latency", "transit", "send_lag", "rtt"}; }

Names statistic_names() {
  Names names{"min"};
  for (const auto& percentile : percentiles) names.emplace_back(percentile.name);
  names.insert(names.end(), {"max", "mean", "stddev", "jitter", "mean_deviation"});
  return names;
}

const Percentile* Metric::percentile() const {
  const auto* found = std::ranges::find(percentiles, name, &Percentile::name);
  return found == percentiles.end() ? nullptr : found;
}

std::string Metric::text() const {
  auto shown = name;
  if (percentile() != nullptr) std::ranges::replace(shown, '_', '.');
  return group.ends_with("_ns") ? group.substr(0, group.size() - 3) + "." + shown : shown;
}

Metric parse_metric(std::string_view text) {
  static const auto known = spellings();
  auto name = canonical_name(text);
  std::ranges::replace(name, '.', '_');
  if (const auto found = known.find(name); found != known.end()) return found->second;
  // The nearest spelling of p95 is p25, which nobody means.
  if (is_like_a_percentile(name)) {
    Names measured;
    for (const auto& percentile : percentiles)
      measured.push_back(Metric{"", std::string(percentile.name)}.text());
    throw UsageError(
        fmt::format("unknown figure \"{}\"; the percentiles are {}", text, fmt::join(measured, ", ")));
  }
  Names short_names;
  for (const auto& [spelling, metric] : known) {
    if (spelling == metric.name) short_names.push_back(metric.text());
  }
  throw UsageError("unknown figure \"" + std::string(text) + "\"; " + suggestion(text, short_names));
}

}  // namespace mwbench
