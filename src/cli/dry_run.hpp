#pragma once

#include "results/samples_file.hpp"
#include "scenario/plan.hpp"

namespace mwbench {

/// The trials in their order, and an estimate of time and disk.
std::string plan_as_text(const Plan& plan, SampleFormat format, bool colour);
std::string plan_as_json(const Plan& plan, SampleFormat format);

}  // namespace mwbench
