#pragma once

#include "report/text_table.hpp"
#include "results/summary.hpp"

// What the views say about the machines of a run.

namespace mwbench {

/// Its name, CPUs and system, in one line.
std::string describe_machine(const Fields& environment);

/// "subscriber host", for each of a trial's hosts. The names stay the same from run to run.
std::vector<std::string> host_names(const Trial& trial);

/// Each host's roles, address, clock and machine. It has no rows for a run without launchers.
TextTable host_table(const Summary& summary);

/// All that is known of the machine where mwbench was started, and beside it of each launched host.
TextTable fact_table(const Summary& summary);

}  // namespace mwbench
