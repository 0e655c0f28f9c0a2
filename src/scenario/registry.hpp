#pragma once

#include <string>
#include <vector>

#include "mwbench/adapter.hpp"

namespace mwbench {

struct AbsentAdapter {
  std::string name;
  /// What to install before building again.
  std::string packages;
};

struct Registry {
  std::vector<Adapter> adapters;
  std::vector<AbsentAdapter> absent;

  /// Throws a UsageError that suggests a name, or says what to install.
  const Adapter& named(std::string_view name) const;
};

/// The adapters in this executable. The build writes it from the folders under adapters/.
const Registry& built_registry();

}  // namespace mwbench
