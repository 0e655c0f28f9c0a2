#pragma once

#include <map>
#include <string_view>

namespace mwbench {

/// Contents by relative path. The build writes the functions below (cmake/Embed.cmake).
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

EmbeddedFiles embedded_scenarios();
EmbeddedFiles embedded_web();
EmbeddedFiles embedded_chart_library();

}  // namespace mwbench
