#pragma once

#include "runner/outcome.hpp"

namespace mwbench {

using Notices = std::vector<Notice>;

/// What was asked of the machine and not granted. `--strict` fails a trial for any of these.
Notices shortfall_notices(const Settings& settings, const Outcome& outcome, TimePoint start);

/// How the set-up limits what the figures mean.
Notices setup_notices(const Stream& stream, const Outcome& outcome);

/// Which other streams did not last as long as this one.
Notices load_notices(const Outcome& outcome, std::size_t stream);

/// What went wrong with the messages.
Notices delivery_notices(const Stream& stream, const Outcome& outcome, const TrialSamples& samples,
                         const Counts& counts);

/// Whether the worst samples came from the machine or a late sender, and not from the middleware.
Notices tail_notices(const Outcome& outcome, const TrialSamples& samples, const Trial& trial);

}  // namespace mwbench
