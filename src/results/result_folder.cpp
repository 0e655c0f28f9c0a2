#include "results/result_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <cctype>

#include "results/sketch.hpp"
#include "results/summary_csv.hpp"
#include "system/files.hpp"

namespace mwbench {
namespace {

namespace fs = std::filesystem;

fs::path make_dated_folder() {
  const auto stem = fmt::format("mwbench-results/{:%Y-%m-%d_%H-%M-%S}", fmt::localtime(std::time(nullptr)));
  fs::path path = stem;
  for (int run = 2; !fs::create_directories(path); ++run) path = fmt::format("{}_{}", stem, run);
  return path;
}

}  // namespace

bool has_current_report(const fs::path& summary_file) {
  const auto report = summary_file.parent_path() / "report.html";
  return fs::exists(report) && fs::last_write_time(report) >= fs::last_write_time(summary_file);
}

ResultFolder::ResultFolder(const std::optional<fs::path>& path, Existing existing, SampleFormat format,
                           Summary fresh)
    : format_(format), summary_(std::move(fresh)) {
  const auto refuse = [&](std::string_view cause) {
    return UsageError(fmt::format("cannot write results to {}: {}; choose another folder with --out",
                                  path.value_or("mwbench-results").string(), cause));
  };
  try {
    path_ = path ? *path : make_dated_folder();
    claim(existing);
    // A run that turns out not to be resumable is left as it was.
    if (summary_.trials.empty()) save();
  } catch (const fs::filesystem_error& error) {
    throw refuse(error.code().message());
  } catch (const Failure& error) {
    throw refuse(error.what());
  }
}

void ResultFolder::claim(Existing existing) {
  fs::create_directories(path_);
  lock_ = open_file(path_, O_RDONLY | O_DIRECTORY);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Failure("another run is using it");

  const bool holds_run = fs::exists(path_ / "summary.json");
  const std::array parts{"summary.csv", "report.html", "samples", "logs"};
  if (holds_run && existing == Existing::refuse) {
    throw UsageError(path_.string() +
                     " already holds results; choose another --out, or add --overwrite or --resume");
  }
  for (const auto* part : parts) {
    if (!holds_run && fs::exists(path_ / part))
      throw Failure(fmt::format("it has a \"{}\" of its own", part));
  }
  if (holds_run) {
    // Read in either case, so that only a folder of ours is ever cleared.
    auto saved = read_summary(path_);
    if (existing == Existing::resume) {
      checked(access(path_.c_str(), W_OK), "write to it");
      summary_ = std::move(saved);
      forget([](const Trial&) { return false; });
    } else {
      for (const auto* part : parts) fs::remove_all(path_ / part);
    }
  }
  fs::create_directory(path_ / "samples");
  fs::create_directory(path_ / "logs");
  for (const auto& file : fs::directory_iterator(path_ / "samples")) {
    next_number_ =
        std::max<std::size_t>(next_number_, std::strtoul(file.path().filename().c_str(), nullptr, 10) + 1);
  }
  next_number_ = std::max(next_number_, summary_.trials.size() + 1);
}

std::string ResultFolder::next_name(std::string_view words) const {
  constexpr std::size_t longest = 100;
  auto name = fmt::format("{:04}-", next_number_);
  for (const unsigned char letter : words.substr(0, longest)) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(letter);
    } else if (name.back() != '-') {
      name += '-';
    }
  }
  if (name.back() == '-') name.pop_back();
  return name;
}

void ResultFolder::save_samples(Trial& trial, const TrialSamples& samples) const {
  trial.sketch = std::make_shared<Sketch>(sketch_of(samples, stretches_per_trial(summary_)));
  if (format_ == SampleFormat::none || trial.figures.messages.expected == 0) return;
  const auto name =
      next_name(fmt::format("{} {} {} {}B", trial.scenario, trial.stream == "main" ? "" : trial.stream,
                            trial.label, samples.settings.size));
  const auto file = fmt::format("samples/{}.{}", name, format_ == SampleFormat::json ? "json" : "csv");
  write_samples(path_ / file, format_, samples);
  trial.samples = file;
}

void ResultFolder::add(Trial trial) {
  csv_rows_ += summary_csv_row(trial);
  summary_.trials.push_back(std::move(trial));
  ++next_number_;
}

void ResultFolder::forget(const std::function<bool(const Trial&)>& unfinished) {
  json_cache_.clear();
  csv_rows_.clear();
  for (const auto& trial : summary_.trials) {
    if (!unfinished(trial)) {
      csv_rows_ += summary_csv_row(trial);
    } else if (trial.samples) {
      fs::remove(path_ / "samples" / fs::path(*trial.samples).filename());
    }
  }
  std::erase_if(summary_.trials, unfinished);
}

void ResultFolder::save() {
  replace_file(path_ / "summary.json", to_json_text(summary_, json_cache_));
  replace_file(path_ / "summary.csv", summary_csv_header() + csv_rows_);
}

}  // namespace mwbench
