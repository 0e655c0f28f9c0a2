#pragma once

#include "report/trend.hpp"
#include "results/result_folder.hpp"

// One file that works offline. The scripts in web/ draw it from the data that web/data.d.ts describes.

namespace mwbench {

struct RunPage {
  std::string html;
  /// Whether some trial's samples could not be drawn. The page says why.
  bool lacks_samples = false;
  /// For each samples file that should be there but cannot be read, the cause.
  std::vector<std::string> problems;
};

/// Trials that hold no sketch are drawn from their samples in `folder`.
RunPage page_of(const Summary& summary, const std::filesystem::path& folder);

std::string page_of(const Trend& trend);

/// Writes the folder's report.html. Results do not depend on it, so a failure is only a warning.
void save_report(const ResultFolder& folder);

}  // namespace mwbench
