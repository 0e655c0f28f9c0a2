#include "refusal.hpp"
#include "scenario/plan.hpp"

namespace mwbench {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

Plan plan_of(const std::string& keys, const Scenario& flags = {}, const HostPlan& hosts = {}) {
  auto scenario =
      parse_scenario(R"({"pattern": "one-way", "size": 64, "rate": 10, )" + keys + "}", "test.json");
  scenario.transports = {{"tcp", "-t"}};
  scenario.override_with(flags);
  return make_plan({scenario}, built_registry(), 1, 1, hosts);
}

TEST(Streams, TakeTheScenariosKeysUnlessTheyHaveTheirOwnAndFlagsWinOverBoth) {
  const auto plan = plan_of(
      R"("count": 5, "budget": "lost=0", "streams": {"a": {"size": 8, "duration": "1s"}, "b": {"rate": 5, "budget": "p50<1s"}})",
      {.settings = {{"rate", {"20", "--rate"}}}});
  ASSERT_EQ(plan.size(), 1);
  const auto& a = plan[0].streams.at(0);
  const auto& b = plan[0].streams.at(1);
  EXPECT_THAT((std::array{a.sizes.at(0), b.sizes.at(0)}), ElementsAre(8, 64));
  EXPECT_THAT((std::array{a.settings.rate, b.settings.rate}), ElementsAre(20, 20));
  EXPECT_THAT((std::array{a.settings.length.count, b.settings.length.count}), ElementsAre(std::nullopt, 5));
  EXPECT_THAT((std::array{a.budget.at(0).text, b.budget.at(0).text}), ElementsAre("lost=0", "p50<1s"));
}

TEST(Streams, AreReadAlikeFromAListAndFromAnObject) {
  EXPECT_EQ(digest_of(plan_of(R"("streams": [{"name": "a", "Size": "8 B"}, {"name": "b"},])"), {}),
            digest_of(plan_of(R"("streams": {"b": {}, "a": {"size": 8}})"), {}));
}

TEST(Streams, ShareProcessesAndCanAlsoRunAlone) {
  const auto plan = plan_of(R"("streams": {"a": {"alone": true, "subscribers": 3}, "b": {"publishers": 2}})");
  ASSERT_EQ(plan.size(), 2);
  EXPECT_EQ(plan[0].streams.at(0).name, "a-alone");
  EXPECT_EQ(plan[0].seats().size(), 4);
  EXPECT_EQ(plan[1].seats().size(), 5);
  EXPECT_EQ(count_trials(plan), 3);
}

TEST(Streams, AreSkippedTogetherWhenOneCannotRun) {
  const auto plan =
      plan_of(R"("streams": {"a": {"alone": true}, "b": {"size": "1MiB"}})", {.transports = {{"udp", "-t"}}});
  EXPECT_FALSE(plan.at(0).skipped());
  EXPECT_THAT(plan.at(1).unsupported(), testing::StartsWith("stream b: a UDP datagram"));
}

TEST(Streams, NameTheCauseAndThePlace) {
  for (const auto& refusal : std::map<std::string, std::string>{
           {R"("streams": {})", "expected 1 to 16 streams"},
           {R"("streams": [{"size": 8}])", "number 1: a stream in a list needs a \"name\""},
           {R"("streams": {"a": {"rat": 1}})", "streams: a: unknown key \"rat\"; did you mean \"rate\"?"},
           {R"("streams": [{"name": "imu", "watermark": 1}])", "streams: imu: a watermark"},
           {R"("streams": [7])", "number 1: expected an object"},
           {R"("streams": {"a": {"priority": 1}})", "applies to all streams at once"},
           {R"("streams": {"a": {"streams": {}}})", "applies to all streams at once"},
           {R"("streams": {"a": {"size": 2}})", "test.json: streams: a: size: must be from 8"},
           {R"("streams": {"a": {"size": [8, 16]}})", "a list must apply to all streams alike"},
           {R"("pairs": [1, 2], "streams": {"a": {"pairs": 1}})", "a list must apply to all streams alike"},
           {R"("streams": {"a": {"alone": true}, "a-alone": {}})", "the same name"},
           {R"("ramp": true, "streams": {"a": {}})", "a ramp cannot have streams"},
           {R"("streams": {"a": {"pattern": "echo", "publishers": 2}})", "need the pattern one-way"},
           {R"("arrivals": "poisson", "streams": {"a": {"rate": "max", "arrivals": "burst:2"}})",
            "need a rate"},
           {R"("arrivals": "burst")", "burst:10"},
           {R"("publishers": 100, "subscribers": 100)", "the limit of 4096"}}) {
    EXPECT_THAT([&] { plan_of(refusal.first); }, is_refused_with(refusal.second));
  }
}

TEST(HostPlan, DealsARolesWorkersOverItsLaunchersAndMergesEqualOnes) {
  const auto hosts = parse_host_plan({"subscriber=ssh a", "Subscriber = ssh b ", "broker=ssh b"},
                                     {"subscriber=10.0.0.1", "subscriber=10.0.0.2", "publisher=10.0.0.9"},
                                     {"/opt/mwbench", "broker=/usr/bin/mwbench"});
  ASSERT_EQ(hosts.hosts.size(), 3);
  Texts seen;
  for (const auto host : hosts.hosts_of(seats_of({.subscribers = 3}))) {
    seen.push_back(hosts.hosts[host].launcher + "@" + hosts.hosts[host].address);
  }
  EXPECT_THAT(seen, ElementsAre("@10.0.0.9", "ssh a@10.0.0.1", "ssh b@10.0.0.2", "ssh a@10.0.0.1"));
  EXPECT_EQ(hosts.hosts[hosts.broker_host()].address, "10.0.0.2");
  EXPECT_EQ(hosts.hosts[hosts.broker_host()].executable, "/usr/bin/mwbench");
}

TEST(HostPlan, RefusesWhatCannotWork) {
  const auto refused = [](const Texts& launchers, const Texts& addresses, const std::string& cause) {
    EXPECT_THAT([&] { parse_host_plan(launchers, addresses, {}); }, is_refused_with(cause));
  };
  refused({"ssh robot"}, {}, "write publisher, subscriber or broker");
  refused({"subscriber="}, {}, "write publisher, subscriber or broker");
  refused({"broker=a", "broker=b"}, {}, "one broker");
  refused({}, {"broker=robot"}, "not an IPv4 address");
  refused({}, {"broker=0.0.0.0"}, "not the address of one host");
  refused({}, {"broker=10.0.0.1", "publisher=10.0.0.2"}, "this host is given both");
  refused({"subscriber=a", "subscriber=b"}, {"subscriber=10.0.0.1"}, "give one for each");
}

TEST(HostPlan, SkipsSharedMemoryOnceAddressesAreNamed) {
  const auto hosts = parse_host_plan({"subscriber=ssh a"}, {"subscriber=10.0.0.1"}, {});
  EXPECT_THAT([&] { plan_of(R"("count": 1)", {.transports = {{"shm", "-t"}}}, hosts); },
              is_refused_with("only within one host"));
}

}  // namespace
}  // namespace mwbench
