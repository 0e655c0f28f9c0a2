#include "mwbench/options.hpp"

namespace mwbench {

std::string Options::text(std::string_view name, std::string_view otherwise) const {
  const auto found = values.find(name);
  return found == values.end() ? std::string(otherwise) : found->second;
}

std::int64_t Options::number(std::string_view name, std::int64_t otherwise) const {
  return has(name) ? std::stoll(text(name)) : otherwise;
}

bool Options::flag(std::string_view name, bool otherwise) const {
  return has(name) ? text(name) == "true" : otherwise;
}

OptionSpec dispatch_option() {
  return {.name = "dispatch",
          .kind = OptionKind::choice,
          .help = "pull: the harness asks for each message; listener: the library's callback stamps it",
          .fallback = "pull",
          .choices = {"pull", "listener"}};
}

}  // namespace mwbench
