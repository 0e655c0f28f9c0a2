#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "mwbench/broker.hpp"

namespace mwbench {

/// Round trips after which a JVM has compiled the path that a message takes.
inline constexpr std::uint64_t jvm_priming = 20'000;

/// The `java` under JAVA_HOME, or else on PATH. Throws a UsageError if there is none.
std::filesystem::path java_program();

/// Where scripts/fetch-java has put `name`. Throws a UsageError that names the script if it has not.
std::filesystem::path fetched_folder(const std::string& name);

/// Starts `java` so that it writes only in the broker's folder. Each of `properties` becomes a -D.
void spawn_java(BrokerHost& host, const std::filesystem::path& java, const Properties& properties,
                const std::vector<std::string>& arguments);

/// The version number that follows `marker` in the broker's log.
std::string logged_version(const BrokerHost& host, const std::string& marker);

}  // namespace mwbench
