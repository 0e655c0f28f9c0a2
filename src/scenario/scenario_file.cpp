#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"
#include "scenario/text.hpp"
#include "scenario/units.hpp"
#include "system/json.hpp"

namespace mwbench {
namespace {

constexpr int deepest_nesting = 16;
constexpr std::size_t most_keys = 512;
constexpr std::size_t longest_name = 200;

/// People leave a comma after the last item, and nlohmann/json takes one only after version 3.12.
std::string without_trailing_commas(std::string text) {
  auto comma = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = std::string_view(text).substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::string_view end = rest[1] == '/' ? "\n" : "*/";
      at = std::min(text.find(end, at + 2), text.size()) + end.size() - 1;
    } else if (!trimmed(rest.substr(0, 1)).empty()) {
      if ((rest[0] == '}' || rest[0] == ']') && comma != std::string::npos) text[comma] = ' ';
      comma = rest[0] == ',' ? at : std::string::npos;
      if (rest[0] != '"') continue;
      for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
    }
  }
  return text;
}

Json parse_json(std::string_view text) {
  if (text.size() > largest_scenario_file) throw UsageError("a scenario file can have at most 1 MiB");
  if (text.find('\0') != std::string_view::npos) throw UsageError("is not UTF-8 text; save it as UTF-8");
  std::vector<std::set<std::string>> keys;
  std::size_t key_count = 0;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_nesting)
      throw UsageError(fmt::format("is nested more than {} deep", deepest_nesting));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (++key_count > most_keys) throw UsageError(fmt::format("has more than {} keys", most_keys));
    if (!keys.back().insert(canonical_name(parsed.get<std::string>())).second) {
      throw UsageError(fmt::format("the key {} is given twice; keep one", parsed.dump()));
    }
    return true;
  };
  try {
    return Json::parse(without_trailing_commas(std::string(text)), check, true, true);
  } catch (const Json::exception& error) {
    // Without the library's code, and without its quote of the input, which could hold a password.
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    const auto* advice =
        message.ends_with("invalid literal")
            ? R"(; JSON needs straight double quotes, as in "size": "64KiB", and // before a comment)"
            : "";
    throw UsageError(std::string(message.substr(message.find("] ") + 2)) + advice);
  }
}

std::string scalar_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_structured() || value.is_null()) {
    throw UsageError(fmt::format("expected a number or text, not {}", value.type_name()));
  }
  return value.dump();
}

std::vector<std::string> texts_of(const Json& value) {
  if (!value.is_array()) return {scalar_text(value)};
  if (value.empty()) throw UsageError("the list is empty");
  std::vector<std::string> texts;
  for (const auto& item : value) texts.push_back(scalar_text(item));
  return texts;
}

void refuse_decimal_comma(std::string_view text) {
  const auto digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == ',' && digit(text[i - 1]) && digit(text[i + 1])) {
      throw UsageError(fmt::format(
          "\"{}\" could be one number or a list; write a number without a comma, or a list as [1, 5]", text));
    }
  }
}

std::string setting_text(const SettingSpec& row, const Json& value) {
  // As summary.json writes them.
  if (value.is_null() && row.name == "rate") return "max";
  if (value.is_null() && (row.name == "watermark" || row.name == "priority")) return "none";
  const auto texts = texts_of(value);
  if (row.shape == SettingSpec::Shape::list) {
    for (const auto& text : texts) refuse_decimal_comma(text);
  } else if (texts.size() > 1 && row.name != "cpus") {
    throw UsageError("takes one value, not a list");
  }
  return fmt::format("{}", fmt::join(texts, ","));
}

auto items_of(const Json& value, std::string_view example) {
  if (!value.is_object()) throw UsageError(fmt::format("expected an object, such as {}", example));
  return value.items();
}

TransportOptions read_transport_options(const Json& value) {
  TransportOptions options;
  for (const auto& transport : items_of(value, R"({"mqtt": {"qos": 0}})")) {
    auto& given = options[canonical_name(transport.key())];
    for (const auto& option : items_of(transport.value(), R"("mqtt": {"qos": 0})")) {
      given[option.key()] = parse_at(option.key(), [&] { return scalar_text(option.value()); });
    }
  }
  return options;
}

std::vector<std::string> known_keys(bool of_stream) {
  auto keys = of_stream ? std::vector<std::string>{"name", "budget", "alone"}
                        : std::vector<std::string>{"name",   "description", "transports", "transport_options",
                                                   "budget", "streams",     "$schema"};
  for (const auto& row : setting_table()) {
    if (row.per_stream || !of_stream) keys.push_back(row.name);
  }
  return keys;
}

std::string checked_name(std::string_view typed) {
  const auto name = trimmed(typed);
  if (name.empty() || name.size() > longest_name) {
    throw UsageError(fmt::format("a name must have 1 to {} bytes", longest_name));
  }
  return std::string(name);
}

void read_key(Scenario& scenario, const std::string& key, const Json& value) {
  const auto place = scenario.origin + ": " + key;
  const auto row = std::ranges::find(setting_table(), key, &SettingSpec::name);
  if (row != setting_table().end()) {
    scenario.settings[key] = {setting_text(*row, value), place};
  } else if (key == "name") {
    scenario.name = checked_name(scalar_text(value));
  } else if (key == "alone") {
    scenario.alone = parse_boolean(scalar_text(value));
  } else if (key == "description") {
    scenario.description = value.is_null() ? "" : scalar_text(value);
  } else if (key == "transports") {
    for (const auto& text : texts_of(value)) scenario.transports.push_back({text, place});
  } else if (key == "transport_options") {
    scenario.transport_options = read_transport_options(value);
  } else if (key == "budget") {
    scenario.budget = {fmt::format("{}", fmt::join(texts_of(value), ",")), place};
  }
}

/// Returns the value of `streams`, which is left to the caller; null if there is none.
const Json* read_keys(Scenario& scenario, const Json& object, bool of_stream) {
  const auto known = known_keys(of_stream);
  const Json* streams = nullptr;
  for (const auto& item : items_of(object, R"({"pattern": "echo", "size": 64})")) {
    const auto key = canonical_name(item.key());
    if (std::ranges::count(known, key) == 0) {
      if (std::ranges::count(known_keys(false), key) > 0) {
        throw UsageError(
            fmt::format("\"{}\" applies to all streams at once, so move it out of this one", key));
      }
      if (key == "repeat" || key == "seed") {
        throw UsageError(fmt::format("\"{0}\" applies to a whole run, so give it as --{0}", key));
      }
      throw UsageError(fmt::format("unknown key \"{}\"; {}", item.key(), suggestion(key, known)));
    }
    if (key == "streams") streams = &item.value();
    parse_at(key, [&] { read_key(scenario, key, item.value()); });
  }
  return streams;
}

/// What errors call a stream of a list.
std::string place_in_list(const Json& stream, std::size_t index) {
  const auto name = stream.find("name");
  const auto text = name != stream.end() && name->is_string() ? name->get<std::string>() : "";
  return text.empty() ? fmt::format("number {}", index + 1) : text;
}

/// From an object of streams by name, or a list of streams that each have a "name".
void read_streams(Scenario& scenario, const Json& value) {
  if (!value.is_structured() || value.empty() || value.size() > most_streams) {
    throw UsageError(fmt::format(
        R"(expected 1 to {} streams, such as {{"imu": {{"size": 64, "rate": 200}}}})", most_streams));
  }
  std::set<std::string> names;
  for (const auto& item : value.items()) {
    const auto place = value.is_object() ? item.key() : place_in_list(item.value(), scenario.streams.size());
    auto& stream = scenario.streams.emplace_back(Scenario{.origin = scenario.origin + ": streams: " + place});
    parse_at(place, [&] {
      if (value.is_object()) stream.name = checked_name(item.key());
      read_keys(stream, item.value(), true);
      if (stream.name.empty()) throw UsageError("a stream in a list needs a \"name\"");
      if (!names.insert(stream.name).second ||
          (stream.alone && !names.insert(stream.name + std::string(alone_suffix)).second)) {
        throw UsageError("two streams would have the same name in the results; rename one");
      }
    });
  }
  // The order bears on the seeded offsets, and tools reorder the keys of an object.
  if (value.is_object()) std::ranges::sort(scenario.streams, {}, &Scenario::name);
}

}  // namespace

Scenario parse_scenario(std::string_view text, const std::string& origin) {
  return parse_at(origin, [&] {
    Scenario scenario{.name = std::filesystem::path(origin).stem(), .origin = origin};
    const auto document = parse_json(text);
    if (const auto* streams = read_keys(scenario, document, false)) {
      parse_at("streams", [&] { read_streams(scenario, *streams); });
    }
    return scenario;
  });
}

}  // namespace mwbench
