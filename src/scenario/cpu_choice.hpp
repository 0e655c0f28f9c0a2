#pragma once

#include "scenario/settings.hpp"

namespace mwbench {

/// "2,4-6", as users and the kernel write it. Empty text is an empty list.
Cpus parse_cpu_list(std::string_view text);

CpuChoice parse_cpu_choice(std::string_view text);
std::string to_text(const CpuChoice& choice);

}  // namespace mwbench
