#include "scenario/variant.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "scenario/passwords.hpp"
#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

constexpr std::size_t longest_option = longest_url;

struct TypedVariant {
  const Adapter* adapter;
  std::vector<std::pair<std::string, std::string>> options;
};

OptionSpec row_named(const Adapter& adapter, std::string_view name) {
  std::vector<std::string> known;
  for (auto& row : option_table(adapter)) {
    if (row.name == canonical_name(name)) return row;
    known.push_back(row.name);
  }
  throw UsageError(fmt::format("{} has no option \"{}\"; {}", adapter.name, name, suggestion(name, known)));
}

std::string checked_number(const OptionSpec& row, std::uint64_t number) {
  if (std::cmp_less(number, row.min) || std::cmp_greater(number, row.max)) {
    throw UsageError(fmt::format("must be from {} to {}", row.min, row.max));
  }
  return std::to_string(number);
}

std::string checked_value(const OptionSpec& row, const std::string& typed) {
  if (typed.empty()) throw UsageError("has no value");
  if (typed.size() > longest_option) throw UsageError(fmt::format("is over {} bytes long", longest_option));
  switch (row.kind) {
    case OptionKind::choice:
      return parse_choice(typed, row.choices);
    case OptionKind::boolean:
      return parse_boolean(typed) ? "true" : "false";
    case OptionKind::integer:
      return checked_number(row, parse_count(typed));
    case OptionKind::bytes:
      return checked_number(row, parse_size(typed));
    case OptionKind::file:
      if (access(typed.c_str(), R_OK) != 0)
        throw UsageError(fmt::format("cannot read the file \"{}\"", typed));
      return typed;
    default:
      return typed;
  }
}

std::string shown(OptionKind kind, const std::string& value) {
  if (kind == OptionKind::secret) return "***";
  return kind == OptionKind::url ? masked_url(value) : value;
}

Variant resolve(const TypedVariant& typed, const TransportOptions& defaults) {
  const auto& adapter = *typed.adapter;
  Variant variant{&adapter, adapter.name, {}};
  auto& values = variant.options.values;
  for (const auto& [typed_name, typed_value] : typed.options) {
    const auto [name, value] = *checked_options(adapter, {{typed_name, typed_value}}).begin();
    if (!values.emplace(name, value).second) {
      throw UsageError(fmt::format(
          "{0} is given twice; to compare values, name {1} again: {1},{0}=A,{1},{0}=B", name, adapter.name));
    }
    variant.label += fmt::format(",{}={}", name, shown(row_named(adapter, name).kind, value));
  }
  if (const auto inherited = defaults.find(adapter.name); inherited != defaults.end()) {
    values.merge(checked_options(adapter, inherited->second));
  }
  for (const auto& row : option_table(adapter)) {
    if (!row.fallback.empty()) values.emplace(row.name, checked_value(row, row.fallback));
  }
  variant.label = variant.options.text("label", variant.label);
  values.erase("label");
  return variant;
}

std::vector<TypedVariant> split_variants(std::string_view text, const Registry& registry) {
  std::vector<TypedVariant> variants;
  // Options apply to the variants from here on: one, or after "all" every one.
  std::size_t current = 0;
  for (const auto& item : split(text, ',')) {
    if (const auto equals = item.find('='); equals != std::string::npos) {
      if (variants.empty()) throw UsageError("an option must follow its transport, as in mqtt,qos=0");
      for (std::size_t i = current; i < variants.size(); ++i) {
        variants[i].options.emplace_back(trimmed(item.substr(0, equals)), trimmed(item.substr(equals + 1)));
      }
      continue;
    }
    current = variants.size();
    if (canonical_name(item) != "all") {
      variants.push_back({&registry.named(item), {}});
      continue;
    }
    for (const auto& adapter : registry.adapters) {
      if (!obstacle_to(adapter)) variants.push_back({&adapter, {}});
    }
  }
  return variants;
}

// The pieces of such a password would be quoted in errors as unknown transports or options.
void refuse_comma_in_password(std::string_view text) {
  for (const auto& item : split(text, ',')) {
    if (item.find('@') < item.find('=')) {
      throw UsageError("a comma ends a url; in a password, write it as %2C or use password_env=");
    }
  }
}

}  // namespace

Properties Variant::public_options() const {
  Properties visible;
  for (const auto& row : option_table(*adapter)) {
    if (options.has(row.name)) visible[row.name] = shown(row.kind, options.text(row.name));
  }
  return visible;
}

std::vector<std::string> Variant::secrets() const {
  std::vector<std::string> found;
  for (const auto& row : adapter->options) {
    const auto value = options.text(row.name);
    if (row.kind == OptionKind::secret) found.push_back(value);
    if (row.kind == OptionKind::url) std::ranges::move(passwords_in(value), std::back_inserter(found));
  }
  if (const char* password = std::getenv(options.text("password_env").c_str())) found.emplace_back(password);
  std::erase(found, "");
  return found;
}

std::optional<BrokerRecipe> Variant::private_broker() const {
  if (adapter->broker == nullptr || options.has("url")) return std::nullopt;
  return adapter->broker(options);
}

std::vector<OptionSpec> option_table(const Adapter& adapter) {
  auto table = adapter.options;
  table.push_back(
      {.name = "preset",
       .kind = OptionKind::choice,
       .help = "tuned: as its experts would set it up; stock: only what delivery and loopback need",
       .fallback = "tuned",
       .choices = {"tuned", "stock"}});
  table.push_back({.name = "label", .help = "The name of this variant in results"});
  table.push_back({.name = "executable",
                   .kind = OptionKind::file,
                   .help = "Another build of mwbench for this variant's workers"});
  table.push_back({.name = "library_path",
                   .kind = OptionKind::file,
                   .help = "A folder that this variant's workers load libraries from first"});
  return table;
}

Properties checked_options(const Adapter& adapter, const Properties& typed) {
  Properties options;
  for (const auto& option : typed) {
    const auto row = row_named(adapter, option.first);
    options[row.name] =
        parse_at(adapter.name + " option " + row.name, [&] { return checked_value(row, option.second); });
  }
  return options;
}

std::vector<Variant> parse_variants(std::string_view text, const Registry& registry,
                                    const TransportOptions& defaults) {
  refuse_comma_in_password(text);
  std::vector<Variant> variants;
  for (const auto& typed : split_variants(text, registry)) variants.push_back(resolve(typed, defaults));
  return variants;
}

std::optional<std::string> obstacle_to(const Adapter& adapter, const Properties& options) {
  try {
    const auto variant = resolve({&adapter, {}}, {{adapter.name, options}});
    adapter.assess(variant.options, {.min_size = 8, .max_size = 8});
    variant.private_broker();
    return std::nullopt;
  } catch (const NotInstalled& error) {
    return error.what();
  } catch (const UsageError& error) {
    // A choice that only needs further options is no obstacle.
    return options.empty() ? std::optional<std::string>(error.what()) : std::nullopt;
  }
}

Properties obstructed_choices(const Adapter& adapter) {
  Properties obstacles;
  for (const auto& row : adapter.options) {
    for (const auto& choice : row.choices) {
      if (const auto obstacle = obstacle_to(adapter, {{row.name, choice}}))
        obstacles[row.name + "=" + choice] = *obstacle;
    }
  }
  return obstacles;
}

}  // namespace mwbench
