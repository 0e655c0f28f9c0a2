#include <gtest/gtest.h>

#include "results/summary.hpp"
#include "results/summary_csv.hpp"
#include "scenario/text.hpp"
#include "system/files.hpp"
#include "system/json.hpp"

namespace mwbench {
namespace {

// The folder is never regenerated: it stands for the results that users have kept.
TEST(StoredResults, Format1KeepsEveryValueThroughReadingAndWriting) {
  const std::filesystem::path folder = MWBENCH_STORED "/format-1";
  std::vector<std::string> cache;
  const auto written = nlohmann::json::parse(to_json_text(read_summary(folder), cache)).flatten();
  const auto stored = nlohmann::json::parse(read_if_present(folder / "summary.json")).flatten();
  ASSERT_GT(stored.size(), 500);
  for (const auto& [place, value] : stored.items()) EXPECT_EQ(written.at(place), value) << place;
}

TEST(StoredResults, ATrialFromBeforeStreamsComparesWithANewOne) {
  const auto defaults = to_fields({});
  for (const auto& trial : read_summary(MWBENCH_STORED "/format-1").trials) {
    EXPECT_EQ(trial.settings.size(), defaults.size());
    for (const auto* name : {"publishers", "arrivals", "streams", "alone"})
      EXPECT_EQ(trial.settings.at(name), defaults.at(name));
  }
}

TEST(StoredResults, ASettingThatIsAbsentIsAnEmptyCell) {
  EXPECT_EQ(std::ranges::count(summary_csv_row({}), ','), std::ranges::count(summary_csv_header(), ','));
}

TEST(SummaryCsv, HoldsTheClockErrorOfOneWayTimes) {
  const auto names = split(summary_csv_header(), ',');
  const auto column = std::ranges::find(names, "clock_error_ns") - names.begin();
  EXPECT_EQ(split(summary_csv_row({.clock_error_ns = 41'000}), ',').at(column), "41000");
  EXPECT_EQ(split(summary_csv_row({}), ',').at(column), "");
}

TEST(StoredResults, ANumberBeyondItsTypeIsDamage) {
  auto summary = Json::parse(read_if_present(MWBENCH_STORED "/format-1/summary.json"));
  summary["seed"] = 2.0;
  EXPECT_EQ(parse_summary(summary.dump()).seed, 2);
  for (const double wrong : {6e23, -1.5}) {
    summary["seed"] = wrong;
    EXPECT_THROW(parse_summary(summary.dump()), UsageError);
  }
}

}  // namespace
}  // namespace mwbench
