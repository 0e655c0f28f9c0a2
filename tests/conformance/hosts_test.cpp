// Named addresses and broker logins, on every variant whose adapter declares several_hosts.

#include "hosts.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "mwbench/socket.hpp"
#include "rig.hpp"

namespace mwbench::conformance {
namespace {

constexpr Workload across_hosts{
    .min_size = 8, .max_size = 1000, .subscribers = 2, .processes = 3, .echo = true, .several_hosts = true};

/// Every socket that waits for strangers, such as "tcp 127.0.0.2:1883". An IPv6 address is cut to its last
/// four bytes, which leaves a mapped one and the wildcard as IPv4 spells them.
std::set<std::string> listeners() {
  std::set<std::string> found;
  for (const std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
    const std::string waiting = table.starts_with("tcp") ? "0A" : "07";
    std::ifstream rows("/proc/net/" + table);
    for (std::string row, number, local, remote, state; std::getline(rows, row);) {
      std::istringstream(row) >> number >> local >> remote >> state;
      if (state != waiting) continue;
      const auto colon = local.find(':');
      const in_addr address{static_cast<in_addr_t>(std::stoul(local.substr(colon - 8, 8), nullptr, 16))};
      found.insert(fmt::format("{} {}:{}", table.substr(0, 3), inet_ntoa(address),
                               std::stoi(local.substr(colon + 1), nullptr, 16)));
    }
  }
  return found;
}

void expect_new_listeners_only_at(const std::vector<std::string>& allowed,
                                  const std::set<std::string>& before) {
  for (const auto& listener : listeners()) {
    const auto matches = [&](const std::string& text) {
      return listener.find(text + ":") != std::string::npos;
    };
    EXPECT_TRUE(before.contains(listener) || std::ranges::any_of(allowed, matches)) << listener;
  }
}

class SeveralHosts : public Rig {
 protected:
  void SetUp() override {
    hosts = {first_host, second_host};
    const auto recipe = variant.private_broker();
    if (!recipe) return;
    const auto before = listeners();
    broker = &shared_broker(*recipe, first_host);
    // What a broker keeps on loopback for itself is out of other hosts' reach.
    expect_new_listeners_only_at({first_host, "127.0.0.1", "0.0.0.1"}, before);
  }

  const PrivateBroker* broker = nullptr;
};

TEST_P(SeveralHosts, EchoesBetweenTheNamedAddressesAndListensOnNoOther) {
  const auto before = listeners();
  connect({across_hosts});
  flows[0].expect_delivered_singly({random_message(1000, 1), random_message(9, 2)});

  auto allowed = hosts;
  // Cyclone has no setting for the address that its receiving sockets bind.
  if (variant.adapter->name == "cyclonedds") allowed.emplace_back("udp 0.0.0.0");
  expect_new_listeners_only_at(allowed, before);
  if (broker == nullptr) return;
  for (const auto& transport : transports) {
    EXPECT_EQ(testing::PrintToString(transport->describe()).find(broker->login()->password),
              std::string::npos);
  }
}

std::vector<std::string> variants_across_hosts() {
  return variants_with(&Abilities::several_hosts, {across_hosts});
}

INSTANTIATE_TEST_SUITE_P(Adapters, SeveralHosts, testing::ValuesIn(variants_across_hosts()), test_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SeveralHosts);

class BrokerLogin : public SeveralHosts {
 protected:
  /// `login` takes the place of "USER:PASSWORD@" in the broker's URL.
  bool refuses(const std::string& login) const {
    auto session = session_of(1, across_hosts);
    auto& url = session.options.values["url"];
    const auto start = url.find("://") + 3;
    url.replace(start, url.find('@') + 1 - start, login);
    try {
      const auto transport = variant.adapter->open(session);
      const Topic topic{.name = "refused", .purpose = "data_0", .workload = across_hosts};
      const auto publisher = transport->open_publisher(topic, {""});
      // A library may learn of the refusal only when it next reads.
      return eventually(
          [&] {
            publisher->publish(std::as_bytes(std::span("a message")), 10ms);
            publisher->flush(10ms);
            return false;
          },
          connect_patience);
    } catch (const Failure&) {
      return true;
    }
  }
};

TEST_P(BrokerLogin, IsTheOnlyOneAcceptedAndIsNeverShown) {
  const auto login = *broker->login();
  const auto& started = broker->started();
  ASSERT_NE(started.url.find(fmt::format("://{}:{}@{}:", login.user, login.password, first_host)),
            std::string::npos);
  EXPECT_TRUE(refuses(""));
  EXPECT_TRUE(refuses("guest:guest@"));
  EXPECT_TRUE(refuses(login.user + ":wrong@"));

  auto shown = broker->log_tail() + testing::PrintToString(started.settings);
  for (const auto process : broker->processes())
    shown += read_if_present(fmt::format("/proc/{}/cmdline", process));
  EXPECT_EQ(shown.find(login.password), std::string::npos);
}

/// The first variant that uses each broker, for each adapter.
std::vector<std::string> variants_with_a_login() {
  auto lines = variants_across_hosts();
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) {
    const auto variant = variant_of(line);
    try {
      const auto recipe = variant.private_broker();
      return !recipe || !seen.insert(variant.adapter->name + recipe->name).second;
    } catch (const UsageError&) {
      return false;
    }
  });
  return lines;
}

INSTANTIATE_TEST_SUITE_P(Adapters, BrokerLogin, testing::ValuesIn(variants_with_a_login()), test_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(BrokerLogin);

}  // namespace
}  // namespace mwbench::conformance
