#include "scenario/budget.hpp"

#include <fmt/format.h>

#include <map>

#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

using Relation = Limit::Relation;

double parse_bound(const Metric& metric, std::string_view text) {
  if (metric.is_time()) return static_cast<double>(parse_duration(text).count());
  if (metric.group == "messages") return static_cast<double>(parse_count(text));
  if (metric.name != "bytes_per_s") return parse_rate(text);
  return static_cast<double>(parse_size(text.ends_with("/s") ? text.substr(0, text.size() - 2) : text));
}

Limit parse_limit(const std::string& text) {
  static const std::map<std::string, Relation> relations{
      {"<", Relation::below},  {"<=", Relation::at_most},  {"=", Relation::equal},
      {"==", Relation::equal}, {">=", Relation::at_least}, {">", Relation::above}};
  const auto start = std::min(text.find_first_of("<=>"), text.size());
  const auto end = std::min(text.find_first_not_of("<=>", start), text.size());
  const auto relation = relations.find(text.substr(start, end - start));
  if (relation == relations.end()) {
    throw UsageError(
        fmt::format("\"{}\" is not a limit such as p99<500us or lost=0; quote it in a shell", text));
  }
  Limit limit{
      .metric = parse_metric(trimmed(text.substr(0, start))), .relation = relation->second, .text = text};
  if (limit.metric.is_time() && limit.relation > Relation::at_most) {
    throw UsageError(fmt::format("a time takes an upper limit, so write \"{}\" with < or <=", text));
  }
  const auto bound = trimmed(std::string_view(text).substr(end));
  limit.share = limit.metric.group == "messages" && bound.ends_with('%');
  limit.bound = limit.share ? parse_percentage(bound) : parse_bound(limit.metric, bound);
  return limit;
}

}  // namespace

bool Limit::allows(double value) const {
  if (value == bound) return relation != Relation::below && relation != Relation::above;
  return value < bound ? relation < Relation::equal : relation > Relation::equal;
}

Budget parse_budget(std::string_view text) {
  Budget budget;
  if (canonical_name(text) == "none") return budget;
  for (const auto& item : split(text, ',')) budget.push_back(parse_limit(item));
  return budget;
}

}  // namespace mwbench
