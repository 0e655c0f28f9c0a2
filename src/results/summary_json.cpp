#include <fmt/format.h>

#include "results/records_json.hpp"

namespace mwbench {
namespace {

constexpr int deepest_nesting = 16;
constexpr std::array verdict_names{"held", "missed", "unjudged"};

/// Gives a trial of release 0.1 the keys that it lacks, with the only values they could have had.
void complete(Json& trial) {
  const auto add = [](Json& object, const Json& keys) {
    for (const auto& key : keys.items()) object.emplace(key.key(), Json(key.value()));
  };
  static const Json settings{{"publishers", 1}, {"arrivals", "periodic"}, {"streams", 1}, {"alone", false}};
  if (trial.contains("hosts")) return;
  add(trial, {{"hosts", Json::array()}, {"clock_error_ns", nullptr}});
  add(trial.at("settings"), settings);
  for (auto& process : trial.at("processes")) {
    add(process, {{"publisher", process.at("role") == "publisher" ? Json(0) : Json()}, {"host", nullptr}});
  }
}

}  // namespace

static void to_json(Json& json, Status status) { json = to_text(status); }
static void from_json(const Json& json, Status& status) {
  for (status = Status::skipped; to_text(status) != json.get<std::string>();) {
    if (status == Status::ok) throw UsageError("is damaged: unknown status " + json.dump());
    status = static_cast<Status>(static_cast<int>(status) + 1);
  }
}

static void to_json(Json& json, Verdict verdict) {
  json = verdict_names.at(static_cast<std::size_t>(verdict));
}
static void from_json(const Json& json, Verdict& verdict) {
  const auto* name = std::ranges::find(verdict_names, json.get<std::string>());
  if (name == verdict_names.end()) throw UsageError("is damaged: unknown verdict " + json.dump());
  verdict = static_cast<Verdict>(name - verdict_names.begin());
}

MWBENCH_JSON(Statistics, count, min, p25, p50, p75, p90, p99, p99_9, p99_99, max, mean, stddev, jitter,
             mean_deviation)
MWBENCH_JSON(Counts, sent, unsent, expected, received, lost, duplicated, reordered, corrupt)
MWBENCH_JSON(Throughput, sent_per_s, received_per_s, bytes_per_s)
MWBENCH_JSON(PathFigures, pair, publisher, subscriber, messages, latency_ns, rtt_ns)
MWBENCH_JSON(Figures, messages, throughput, latency_ns, transit_ns, send_lag_ns, rtt_ns, by_path)
MWBENCH_JSON(BudgetCheck, limit, metric, verdict, bound, value, margin, messages_over, reason)
MWBENCH_JSON(ClockRecord, offset_ns, error_ns, drift_ppm)
MWBENCH_JSON(HostRecord, roles, launched, address, environment, clock)
MWBENCH_JSON(Trial, scenario, stream, transport, label, repeat, settings, options, conditions, effective,
             versions, status, notices, budget, processes, hosts, clock_error_ns, elapsed_s, steal_s, samples)
MWBENCH_JSON(Capacity, scenario, label, settings, highest_held, confirmations, lowest_failed, limited_by,
             reason)
MWBENCH_JSON(Summary, started, seed, planned_trials, plan_digest, environment, descriptions, capacity)

std::string to_json_text(const Summary& summary, std::vector<std::string>& trial_cache) {
  Json head{{"format", result_format}};
  to_json(head, summary);
  std::map<std::string, Properties> versions;
  for (const auto& trial : summary.trials) {
    if (!trial.versions.empty()) versions[trial.label] = trial.versions;
  }
  head["environment"]["versions"] = versions;
  head["trials"] = Json::array();

  while (trial_cache.size() < summary.trials.size()) {
    const auto& trial = summary.trials[trial_cache.size()];
    Json json = trial;
    to_json(json, trial.figures);
    auto& text = trial_cache.emplace_back(trial_cache.empty() ? "\n    " : ",\n    ");
    const auto document = to_document(json);
    for (const char letter : document.substr(0, document.size() - 1)) {
      text.append(1, letter).append(letter == '\n' ? 4 : 0, ' ');
    }
  }
  auto text = to_document(head);
  text.resize(text.rfind(']'));
  for (const auto& trial : trial_cache) text += trial;
  return text + "\n  ]\n}\n";
}

Summary parse_summary(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > deepest_nesting) throw UsageError("is damaged: it is nested too deeply");
    return true;
  };
  try {
    auto json = Json::parse(text, limit_depth);
    if (const auto format = json.at("format").get<std::int64_t>(); format != result_format) {
      throw UsageError(fmt::format("has format {}, but this release reads format {}; use a newer mwbench",
                                   format, result_format));
    }
    json.at("environment").erase("versions");
    auto summary = json.get<Summary>();
    for (auto& saved : json.at("trials").get_ref<Json::array_t&>()) {
      complete(saved);
      from_json(saved, summary.trials.emplace_back(saved.get<Trial>()).figures);
    }
    return summary;
  } catch (const std::range_error& error) {
    throw UsageError(fmt::format("is damaged: {}", error.what()));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(fmt::format("is damaged: {:.200}", message.substr(message.find("] ") + 2)));
  }
}

}  // namespace mwbench
