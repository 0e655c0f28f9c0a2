#include "scenario/registry.hpp"

#include <fmt/format.h>

#include "scenario/text.hpp"

namespace mwbench {

const Adapter& Registry::named(std::string_view name) const {
  std::vector<std::string> known;
  for (const auto& adapter : adapters) {
    if (adapter.name == canonical_name(name)) return adapter;
    known.push_back(adapter.name);
  }
  for (const auto& missing : absent) {
    if (missing.name != canonical_name(name)) continue;
    throw UsageError(fmt::format("this build has no {}; install {} and build again", name, missing.packages));
  }
  throw UsageError(fmt::format("unknown transport \"{}\"; {}", name, suggestion(name, known)));
}

}  // namespace mwbench
