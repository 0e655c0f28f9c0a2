#include "report/comparison_views.hpp"
#include "report/comparison_wording.hpp"
#include "system/json.hpp"

// An infinite change, from nothing to something, is written as null.

namespace mwbench {
namespace {

Json json_of(const Side& side) {
  return {{"name", side.name}, {"label", side.label}, {"started", side.summary->started}};
}

Json json_of(const std::vector<Difference>& differences) {
  auto json = Json::array();
  for (const auto& [name, before, after] : differences) {
    json.push_back({{"name", name}, {"base", before}, {"new", after}});
  }
  return json;
}

Json json_of(const Trial* trial, const std::vector<double>& values, const ClockError& error) {
  if (trial == nullptr) return {};
  return {{"transport", trial->transport},     {"label", trial->label},
          {"median", median_of(values)},       {"values", values},
          {"zero_copy", is_zero_copy(*trial)}, {"clock_error_ns", error.bound_ns},
          {"clock_uncertain", error.too_wide}};
}

Json json_of(const GateCheck& check) {
  Json json;
  for (const auto* key : {"scenario", "stream", "settings", "metric", "verdict", "reason", "base", "new",
                          "change", "interval", "p", "adjusted_p", "repeats_needed"}) {
    json[key] = nullptr;
  }
  if (const auto* trial = check.trial()) {
    json.update({{"scenario", trial->scenario}, {"stream", trial->stream}, {"settings", trial->settings}});
  }
  if (check.metric) json["metric"] = check.metric->text();
  json["verdict"] = to_text(check.judgement);
  if (const auto remark = remark_on(check); !remark.empty()) json["reason"] = remark;
  json["base"] = json_of(check.before, check.evidence.before, check.before_error);
  json["new"] = json_of(check.after, check.evidence.after, check.after_error);
  if (const auto& shift = check.shift) {
    json.update({{"change", shift->estimate.ratio - 1},
                 {"p", shift->p},
                 {"adjusted_p", shift->adjusted_p},
                 {"repeats_needed", shift->repeats_needed}});
    if (const auto& range = shift->estimate.interval) json["interval"] = {range->low - 1, range->high - 1};
  }
  return json;
}

}  // namespace

std::string comparison_as_json(const Comparison& comparison, int exit_status) {
  Json json{{"format", 1},
            {"verdict", to_text(comparison.judgement())},
            {"exit_status", exit_status},
            {"base", json_of(comparison.before)},
            {"new", json_of(comparison.after)},
            {"threshold", comparison.rules.threshold},
            {"paired", comparison.rules.paired},
            {"unlike", json_of(comparison.differences.unlike)},
            {"changed", json_of(comparison.differences.tested)},
            {"notices", Json::array()},
            {"comparisons", Json::array()}};
  for (const auto& [code, message, remedy] : notices_of(comparison)) {
    json["notices"].push_back({{"code", code}, {"message", message}, {"remedy", remedy}});
  }
  for (const auto& check : comparison.checks) json["comparisons"].push_back(json_of(check));
  return to_document(json);
}

}  // namespace mwbench
