#include "java.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

std::filesystem::path from_environment(const char* name, const std::filesystem::path& otherwise = {}) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

bool c1_only(const Options& options) { return options.text("jit", options.tuned() ? "c1" : "c2") == "c1"; }

}  // namespace

std::uint64_t jvm_priming(const Options& options) { return c1_only(options) ? 10'000 : 20'000; }

std::filesystem::path java_program() {
  const auto home = from_environment("JAVA_HOME");
  if (home.empty()) {
    return std::filesystem::canonical(
        require_program("java", {}, "install default-jre-headless, or set JAVA_HOME"));
  }
  if (access((home / "bin/java").c_str(), X_OK) != 0) {
    throw NotInstalled("JAVA_HOME is " + home.string() + ", which has no bin/java; correct it or unset it");
  }
  return std::filesystem::canonical(home / "bin/java");
}

std::filesystem::path fetched_folder(const std::string& name) {
  const auto data = from_environment("XDG_DATA_HOME", from_environment("HOME") / ".local/share");
  const auto folder = from_environment("MWBENCH_JAVA_DIR", data / "mwbench/java") / name;
  if (access((folder / "fetched").c_str(), R_OK) != 0) {
    throw NotInstalled(name + " is not in " + folder.parent_path().string() + "; run scripts/fetch-java " +
                       name);
  }
  return std::filesystem::absolute(folder);
}

OptionSpec jit_option() {
  return {
      .name = "jit",
      .kind = OptionKind::choice,
      .help = "Highest Java compiler: c1 (tuned) settles at once; c2 (stock) gives faster code, but stalls",
      .choices = {"c1", "c2"}};
}

std::vector<std::string> tuning_flags(const Options& options) {
  std::vector<std::string> flags;
  if (options.tuned()) flags.emplace_back("-XX:+UseSerialGC");
  if (c1_only(options)) flags.emplace_back("-XX:TieredStopAtLevel=1");
  return flags;
}

std::string recipe_name(const std::string& broker, const Options& options) {
  return broker + (options.tuned() ? "" : "-stock") + (c1_only(options) ? "-c1" : "");
}

Properties spawn_java(BrokerHost& host, const std::filesystem::path& java, const Options& options,
                      const Properties& properties, const std::vector<std::string>& arguments) {
  // The JVM ignores TMPDIR and HOME, and keeps its performance counters under /tmp.
  std::vector<std::string> command{java,
                                   "-XX:-UsePerfData",
                                   "-XX:+ExitOnOutOfMemoryError",
                                   "-Djava.io.tmpdir=" + host.folder(),
                                   "-Duser.home=" + host.folder(),
                                   "-Djava.net.preferIPv4Stack=true"};
  const auto flags = tuning_flags(options);
  command.insert(command.end(), flags.begin(), flags.end());
  for (const auto& [name, value] : properties) command.emplace_back("-D" + name).append("=").append(value);
  command.insert(command.end(), arguments.begin(), arguments.end());
  host.spawn(command, {});
  return {{"jvm_flags", fmt::to_string(fmt::join(flags, " "))}};
}

}  // namespace mwbench
