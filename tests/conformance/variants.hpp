#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "scenario/variant.hpp"

namespace mwbench::conformance {

/// The lines of the files under variants/, each a `-t` string.
std::vector<std::string> listed_variants();

/// The lines whose adapter declares `ability`. One with options is left out if `assess` finds one of
/// `streams` unsupported; the adapter's plain line never is.
std::vector<std::string> variants_with(bool Abilities::* ability, const std::vector<Workload>& streams);

Variant variant_of(const std::string& line);

std::string test_name(const testing::TestParamInfo<std::string>& line);

}  // namespace mwbench::conformance
