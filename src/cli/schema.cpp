#include "cli/reference.hpp"
#include "scenario/settings.hpp"
#include "scenario/variant.hpp"
#include "system/json.hpp"

namespace mwbench {
namespace {

Json closed_object(Json properties) {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", std::move(properties)}};
}

// Values take units and any letter case, so the schema gives types and leaves the rest to mwbench.
Json property(const std::string& help, const std::string& fallback = {}, bool list = false) {
  const auto scalar = Json::array({"string", "number", "boolean", "null"});
  Json schema{{"description", help}, {"type", scalar}};
  if (list) {
    schema["type"].push_back("array");
    schema["items"] = {{"type", scalar}};
  }
  if (!fallback.empty()) schema["default"] = fallback;
  return schema;
}

Json transport_options() {
  auto transports = Json::object();
  for (const auto& adapter : built_registry().adapters) {
    Json options;
    for (const auto& row : option_table(adapter)) {
      options[row.name] = property(row.help, row.fallback);
      if (!row.choices.empty()) options[row.name]["examples"] = row.choices;
    }
    transports[adapter.name] = closed_object(options);
  }
  for (const auto& adapter : built_registry().absent) transports[adapter.name] = {{"type", "object"}};
  auto schema = closed_object(transports);
  schema["description"] = "Options by transport, applied whenever that one runs";
  return schema;
}

}  // namespace

std::string scenario_schema() {
  Json keys{{"$schema", property("This schema")},
            {"name", property("The scenario's name in results; by default the file's")},
            {"description", property("Shown in reports")},
            {"transports", property("The same text as -t takes", "fastdds", true)},
            {"transport_options", transport_options()},
            {"budget", property("What every trial must meet, such as p99<500us,lost=0", "", true)}};
  Json stream_keys{
      {"name", property("The stream's name in results")},
      {"budget", keys["budget"]},
      {"alone", property("Also run this stream by itself, to show what the others cost it", "false")}};
  for (const auto& row : setting_table()) {
    keys[row.name] =
        property(row.help, row.fallback, row.shape == SettingSpec::Shape::list || row.name == "cpus");
    if (row.per_stream) stream_keys[row.name] = property(row.help);
  }
  keys["streams"] = {
      {"description", "Streams that run at once, by name, with the keys in which each differs"},
      {"type", Json::array({"object", "array"})},
      {"additionalProperties", closed_object(stream_keys)},
      {"items", closed_object(stream_keys)}};
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "mwbench scenario"},
              {"allowComments", true},
              {"allowTrailingCommas", true},
              {"anyOf", Json::array({{{"required", Json::array({"pattern", "size"})}},
                                     {{"required", Json::array({"streams"})}}})},
              {"not", {{"required", Json::array({"count", "duration"})}}}};
  schema.update(closed_object(keys));
  return to_document(schema);
}

}  // namespace mwbench
