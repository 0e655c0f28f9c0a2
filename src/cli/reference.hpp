#pragma once

#include <string>

// Made from the tables of subcommands, settings and options, so that none can fall behind.

namespace mwbench {

std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();
/// A JSON Schema of scenario files, for editors.
std::string scenario_schema();

}  // namespace mwbench
