#pragma once

#include <filesystem>
#include <functional>

#include "results/sample_rows.hpp"

namespace mwbench {

/// Calls `visit` with each row of a CSV or JSON samples file, and returns how many there were.
/// Throws a Failure that names the file, and the row if one is damaged.
std::uint64_t read_samples(const std::filesystem::path& file,
                           const std::function<void(const SampleRow&)>& visit);

}  // namespace mwbench
