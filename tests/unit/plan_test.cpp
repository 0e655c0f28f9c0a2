#include "scenario/plan.hpp"

#include "refusal.hpp"

namespace mwbench {
namespace {

using testing::ElementsAre;

Plan plan_of(const std::string& text, std::size_t repeats = 1, std::uint64_t seed = 1) {
  auto scenario = parse_scenario(text, "test.json");
  if (scenario.transports.empty()) scenario.transports = {{"tcp", "-t"}};
  return make_plan({scenario}, built_registry(), repeats, seed);
}

Plan plan_with(const std::string& keys) {
  return plan_of(R"({"pattern": "one-way", "size": 64, )" + keys + "}");
}

TEST(Plan, HasTheDocumentedDefaults) {
  const auto settings = plan_of(R"({"pattern": "echo", "size": 10})").at(0).method();
  EXPECT_EQ(settings.length.count, 1000);
  EXPECT_EQ(settings.warmup.count, 100);
  EXPECT_EQ(settings.priority, 99);
  EXPECT_EQ(settings.timeout, 10s);
  EXPECT_FALSE(settings.rate || settings.watermark || settings.ramp || settings.verify);
  EXPECT_TRUE(settings.hold_idle && settings.cpus.pinned && settings.delivery == Delivery::reliable);
}

TEST(Plan, KeepsTheDefaultWarmUpOfASlowStreamToFiveSeconds) {
  EXPECT_EQ(plan_with(R"("rate": 2, "count": 5)").at(0).method().warmup.count, 10);
  EXPECT_EQ(plan_with(R"("rate": 2, "count": 5, "warmup": 100)").at(0).method().warmup.count, 100);
}

TEST(Plan, MakesTheDefaultCountAtLeastOneBurst) {
  EXPECT_EQ(plan_with(R"("rate": 100, "arrivals": "burst:10")").at(0).method().length.count, 1000);
  EXPECT_EQ(plan_with(R"("rate": 100, "arrivals": "burst:5000")").at(0).method().length.count, 5000);
}

TEST(Plan, CountsTheMessagesDueWithinADuration) {
  const auto count = [](const std::string& keys) {
    const auto settings = plan_with(keys).at(0).method();
    return settings.count_of(settings.length);
  };
  EXPECT_EQ(count(R"("rate": 10, "duration": "300ms")"), 3);
  EXPECT_EQ(count(R"("rate": 10, "duration": "301ms")"), 4);
  EXPECT_EQ(count(R"("rate": 0.5, "duration": "1s")"), 1);
}

TEST(Plan, MultipliesListsIntoTrials) {
  EXPECT_EQ(
      plan_of(R"({"pattern": "echo", "size": "8..64", "rate": [10, "max"], "pairs": "1..3:+1"})", 2).size(),
      48);
}

TEST(Plan, KeepsARampTogetherButForSizesThatCannotRun) {
  const auto plan =
      plan_of(R"({"pattern": "echo", "size": [8, "1MiB", 64], "ramp": true, "transports": "udp"})");
  ASSERT_EQ(plan.size(), 2);
  EXPECT_TRUE(plan[0].skipped());
  EXPECT_THAT(plan[1].streams.at(0).sizes, ElementsAre(8, 64));
}

TEST(Plan, InterleavesRepeatsInAnOrderThatTheSeedFixes) {
  const auto order = [](std::uint64_t seed) {
    std::string letters;
    for (const auto& one :
         plan_of(R"({"pattern": "echo", "size": 8, "transports": "tcp,udp,shm"})", 8, seed)) {
      letters += one.variant->label[0];
    }
    return letters;
  };
  const auto letters = order(1);
  EXPECT_EQ(letters, order(1));
  EXPECT_NE(letters, order(2));
  for (std::size_t round = 0; round < 8; ++round) {
    EXPECT_THAT(letters.substr(3 * round, 3), testing::UnorderedElementsAre('t', 'u', 's'));
  }
}

TEST(Plan, LetsAFlagForCountOrDurationReplaceTheOther) {
  auto scenario = load_scenario("ping-pong");
  scenario.override_with({.settings = {{"duration", {"2s", "--duration"}}}});
  const auto length = make_plan({scenario}, built_registry(), 1, 1).at(0).method().length;
  EXPECT_EQ(length.duration, 2s);
  EXPECT_FALSE(length.count);
}

TEST(Plan, RefusesSettingsThatContradictEachOther) {
  for (const auto& refusal : std::map<std::string, std::string>{
           {R"("watermark": 5)", "needs the pattern echo"},
           {R"("count": 5, "duration": "1s")", "not both"},
           {R"("rate": 1, "max_time": "5s")", "raise max_time"},
           {R"("max_backlog": 8)", "smaller than one message"},
           {R"("rate": 10, "count": 99, "arrivals": "burst:100")",
            "99 messages, fewer than one burst of 100"},
           {R"("rate": 10, "duration": "1s", "arrivals": "burst:11")", "fewer than one burst"},
           {R"("rate": 0)", "or max for no pause"},
           {R"("pairs": 100, "subscribers": 100)", "the limit is 1024"},
           {R"("pairs": "1..400:+1", "rate": "1..400:+1")", "100000 trials"},
           {R"("budget": "rtt.p99<1ms")", "needs the pattern echo"},
           {R"("transports": ["tcp", "tcp"])", "label="},
           {R"("transport_options": {"mqtt": {"qso": 1}})", "mqtt has no option \"qso\""}}) {
    EXPECT_THAT([&] { plan_with(refusal.first); }, is_refused_with(refusal.second));
  }
}

TEST(ScenarioFile, ReadsAFileAsPeopleSaveItLikeACleanOne) {
  const auto clean =
      plan_of(R"({"pattern": "one-way", "size": [1000, 65536], "rate": 1000, "cpu_idle": "allow"})");
  const auto typed = plan_of(
      "\xEF\xBB\xBF// nightly\r\n{ \"Pattern\": \"One Way\", /* both */ \"SIZE\": [1e3, \" 64 kib \"],\r\n"
      "\t\"rate\": \"1 kHz\", \"cpu-idle\": \"Allow\", \"count\": 1000.0, \"verify\": \"no\", // },\r\n "
      "\"description\": \"\\\",]\", }\r\n\r\n");
  EXPECT_EQ(digest_of(typed, {}), digest_of(clean, {}));
}

TEST(ScenarioFile, NamesTheCauseAndThePlace) {
  for (const auto& refusal : std::map<std::string, std::string>{
           {R"("subscribrs": 2)", R"(test.json: unknown key "subscribrs"; did you mean "subscribers"?)"},
           {R"("Size": 8)", "the key \"Size\" is given twice"},
           {R"("rate": "1,5")", "test.json: rate: \"1,5\" could be one number or a list"},
           {R"("warmup": "1m")", "minutes or millions"},
           {R"("duration": 10s)", "needs straight double quotes"},
           {R"("repeat": 5)", "give it as --repeat"},
           {R"("count": [1, 2])", "count: takes one value"},
           {R"("count": {})", "count: expected a number or text"},
           {"\n\n\"count\": 5\n\"rate\": 1", "line 4"},
           {"\"name\": " + std::string(100'000, '['), "nested more than 16"},
           {std::string(2 << 20, ' '), "at most 1 MiB"}}) {
    EXPECT_THAT([&] { plan_with(refusal.first); }, is_refused_with(refusal.second));
  }
}

TEST(ShippedScenarios, ArePinnedAtTopPriorityWarmedUpAndShort) {
  std::size_t checked = 0;
  for (const auto& name : shipped_scenario_names()) {
    const auto plan = make_plan({load_scenario(name)}, built_registry(), 1, 1);
    EXPECT_EQ(plan.at(0).scenario, name);
    if (name.starts_with("paper/")) continue;
    Duration planned{};
    for (const auto& deployment : plan) {
      EXPECT_TRUE(deployment.method().priority == 99 && deployment.method().cpus.pinned) << name;
      EXPECT_TRUE(deployment.method().warmup.count > 0 || deployment.method().warmup.duration) << name;
      planned += deployment.planned_time().value_or(0ns);
    }
    EXPECT_LT(planned, 28s) << name;
    ++checked;
  }
  EXPECT_EQ(checked, 8);
}

}  // namespace
}  // namespace mwbench
