#include "variants.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace mwbench {
namespace adapters {
Adapter seqpacket();
}  // namespace adapters

namespace conformance {
namespace {

const Registry& registry_with_example() {
  static const auto registry = [] {
    auto all = built_registry();
    all.adapters.push_back(adapters::seqpacket());
    return all;
  }();
  return registry;
}

/// Zenoh locks its shared memory, and here one process keeps that of every test: more than a user may lock
/// by default. The end-to-end tests cover this path for everyone.
bool locks_more_than_permitted(const std::string& line) {
  if (!line.starts_with("zenoh,path=shm")) return false;
  try {
    const auto variant = variant_of(line);
    return !variant.adapter->assess(variant.options, {.max_size = 8 << 20}).unsupported.empty();
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> listed_variants() {
  std::vector<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(MWBENCH_VARIANTS)) {
    const std::string adapter = entry.path().stem();
    if (std::ranges::count(built_registry().absent, adapter, &AbsentAdapter::name) > 0) continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (!line.empty() && line.front() != '#' && !locks_more_than_permitted(line)) lines.push_back(line);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

std::vector<std::string> variants_with(bool Abilities::* ability, const std::vector<Workload>& streams) {
  auto lines = listed_variants();
  std::erase_if(lines, [&](const std::string& line) {
    try {
      const auto variant = variant_of(line);
      const auto unsupported = [&](const Workload& stream) {
        return !variant.adapter->assess(variant.options, stream).unsupported.empty();
      };
      return !(variant.adapter->abilities.*ability) ||
             (line != variant.adapter->name && std::ranges::any_of(streams, unsupported));
    } catch (const UsageError&) {
      // Thrown while tests are being listed, it would end them all. The contract's tests report it.
      return true;
    }
  });
  return lines;
}

Variant variant_of(const std::string& line) { return parse_variants(line, registry_with_example()).front(); }

std::string test_name(const testing::TestParamInfo<std::string>& line) {
  auto name = line.param;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

TEST(Variants, CoverEveryAdapter) {
  const auto listed = listed_variants();
  for (const auto& adapter : built_registry().adapters) {
    EXPECT_EQ(std::ranges::count(listed, adapter.name), 1) << adapter.name;
  }
}

}  // namespace conformance
}  // namespace mwbench
