#pragma once

namespace mwbench {

/// Parses the command line and runs its subcommand, or prints help. Returns the exit status.
int dispatch(int argc, char** argv);

}  // namespace mwbench
