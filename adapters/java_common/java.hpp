#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "mwbench/broker.hpp"

namespace mwbench {

/// Round trips after which a JVM has compiled the path that a message takes.
std::uint64_t jvm_priming(const Options& options);

/// The `java` under JAVA_HOME, or else on PATH. Throws a UsageError if there is none.
std::filesystem::path java_program();

/// Where scripts/fetch-java has put `name`. Throws a UsageError that names the script if it has not.
std::filesystem::path fetched_folder(const std::string& name);

/// The `jit` row. At SCHED_FIFO a compiler thread keeps its core until it is done.
OptionSpec jit_option();

/// The flags that `jit` and `preset` ask of a JVM, whether a worker's or a private broker's.
std::vector<std::string> tuning_flags(const Options& options);

/// Tells apart the recipes of brokers that differ in `preset` or `jit`.
std::string recipe_name(const std::string& broker, const Options& options);

/// Starts `java` so that it writes only in the broker's folder. Each of `properties` becomes a -D.
/// Returns the settings for StartedBroker.
Properties spawn_java(BrokerHost& host, const std::filesystem::path& java, const Options& options,
                      const Properties& properties, const std::vector<std::string>& arguments);

}  // namespace mwbench
