#pragma once

#include "results/samples_file.hpp"
#include "results/summary.hpp"

namespace mwbench {

/// A result folder that is being written. It is locked, so that two runs cannot share it.
class ResultFolder {
 public:
  /// What to do if the folder already holds a run.
  enum class Existing { refuse, overwrite, resume };

  /// Without `path` it makes mwbench-results/TIMESTAMP. Throws a UsageError if it cannot be written.
  /// On resuming, the saved summary takes the place of `fresh`.
  ResultFolder(const std::optional<std::filesystem::path>& path, Existing existing, SampleFormat format,
               Summary fresh);

  const std::filesystem::path& path() const { return path_; }
  const Summary& summary() const { return summary_; }
  SampleFormat format() const { return format_; }

  /// A name for the files of the next trial: its number, then `words` made safe.
  std::string next_name(std::string_view words) const;
  std::filesystem::path log_file(std::string_view name) const {
    return path_ / "logs" / (std::string(name) + ".log");
  }

  /// Writes the samples, if there are any, and notes the file and their sketch in the trial.
  void save_samples(Trial& trial, const TrialSamples& samples) const;
  void add(Trial trial);
  void add(Capacity capacity) { summary_.capacity.push_back(std::move(capacity)); }
  /// Removes trials and their samples, before they are run again.
  void forget(const std::function<bool(const Trial&)>& unfinished);
  /// Replaces summary.json and summary.csv.
  void save();

 private:
  void claim(Existing existing);

  std::filesystem::path path_;
  SampleFormat format_;
  Descriptor lock_;
  Summary summary_;
  std::size_t next_number_ = 1;
  std::vector<std::string> json_cache_;
  std::string csv_rows_;
};

/// Whether the report.html beside it was written no earlier. A run draws that page from memory, so it may be
/// all that is left of the samples.
bool has_current_report(const std::filesystem::path& summary_file);

}  // namespace mwbench
