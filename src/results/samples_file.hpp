#pragma once

#include <filesystem>

#include "analysis/trial_samples.hpp"

namespace mwbench {

enum class SampleFormat { csv, json, none };

/// Leaves no file behind if it fails.
void write_samples(const std::filesystem::path& file, SampleFormat format, const TrialSamples& samples);

/// A generous guess, for planning.
std::uint64_t bytes_per_sample(SampleFormat format);

}  // namespace mwbench
