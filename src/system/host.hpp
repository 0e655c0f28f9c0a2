#pragma once

#include <cstdint>

#include "system/fields.hpp"

namespace mwbench {

std::string mwbench_version();

/// What a result's `environment` says about this machine.
Fields host_facts();

/// These honour the limit of a container.
std::uint64_t total_memory();
std::uint64_t available_memory();

/// The first line of a file under /proc or /sys; empty if there is none.
std::string kernel_value(const std::string& file);

}  // namespace mwbench
