#include "report/clock_error.hpp"

#include <algorithm>

#include "scenario/units.hpp"

namespace mwbench {

void ClockError::add(const ClockError& other) {
  bound_ns = std::max(bound_ns, other.bound_ns);
  too_wide |= other.too_wide;
}

std::string ClockError::text() const {
  return bound_ns ? "±" + format_time(*bound_ns) + (too_wide ? " (too wide)" : "") : "";
}

ClockError clock_error_of(const Trial& trial, const Metric& metric) {
  if (!trial.clock_error_ns || !depends_on_two_clocks(metric, trial.echo())) return {};
  const auto value = value_of(trial.figures, metric, trial.echo());
  return {static_cast<double>(*trial.clock_error_ns), value && trial.clock_blurs(*value)};
}

}  // namespace mwbench
