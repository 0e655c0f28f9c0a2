#include "system/host.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "system/files.hpp"

namespace mwbench {
namespace {

/// The rest of the line that holds `label`, without separators and quotes.
std::string text_after(std::string_view label, const std::string& text) {
  const auto found = text.find(label);
  if (found == std::string::npos) return {};
  const auto start = text.find_first_not_of("\t :=\"", found + label.size());
  return start == std::string::npos ? "" : text.substr(start, text.find_first_of("\"\n", start) - start);
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

Value kernel_number(const std::string& file) {
  const auto text = kernel_value(file);
  return text.empty() ? Value() : Value(std::stoll(text));
}

/// The tightest of the limits on this process's control group and those above it.
std::uint64_t within_group_limit(std::uint64_t bytes) {
  const auto tighten = [&](const std::string& file) {
    const auto limit = kernel_value(file);
    if (!limit.empty() && limit != "max") bytes = std::min<std::uint64_t>(bytes, std::stoull(limit));
  };
  tighten("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  tighten("/sys/fs/cgroup/memory.max");
  for (std::filesystem::path group = text_after("0::", read_if_present("/proc/self/cgroup"));
       group.has_relative_path(); group = group.parent_path()) {
    tighten("/sys/fs/cgroup" + group.string() + "/memory.max");
  }
  return bytes;
}

std::uint64_t memory_figure(std::string_view label) {
  return within_group_limit(1024 * number_after(label, read_if_present("/proc/meminfo")));
}

}  // namespace

std::string mwbench_version() { return MWBENCH_VERSION; }

std::string kernel_value(const std::string& file) {
  const auto text = read_if_present(file);
  return text.substr(0, text.find('\n'));
}

std::uint64_t total_memory() { return memory_figure("MemTotal:"); }
std::uint64_t available_memory() { return memory_figure("MemAvailable:"); }

Fields host_facts() {
  utsname system{};
  uname(&system);
  const auto cpu_info = read_if_present("/proc/cpuinfo");
  const std::string cpu = "/sys/devices/system/cpu/";
  return {
      {"mwbench", mwbench_version()},
      {"host", system.nodename},
      {"os", text_or_null(text_after("PRETTY_NAME", read_if_present("/etc/os-release")))},
      {"kernel", system.release},
      {"architecture", system.machine},
      {"cpu", text_or_null(text_after("model name", cpu_info))},
      {"cpu_count", sysconf(_SC_NPROCESSORS_ONLN)},
      {"virtual_machine", cpu_info.find(" hypervisor") != std::string::npos},
      {"smt", kernel_value(cpu + "smt/active") == "1"},
      {"isolated_cpus", text_or_null(kernel_value(cpu + "isolated"))},
      {"governor", text_or_null(kernel_value(cpu + "cpu0/cpufreq/scaling_governor"))},
      {"idle_driver", text_or_null(kernel_value(cpu + "cpuidle/current_driver"))},
      {"clock_source",
       text_or_null(kernel_value("/sys/devices/system/clocksource/clocksource0/current_clocksource"))},
      {"memory_bytes", static_cast<std::int64_t>(total_memory())},
      {"sched_rt_runtime_us", kernel_number("/proc/sys/kernel/sched_rt_runtime_us")},
      {"sched_rt_period_us", kernel_number("/proc/sys/kernel/sched_rt_period_us")},
      {"rmem_max", kernel_number("/proc/sys/net/core/rmem_max")},
      {"wmem_max", kernel_number("/proc/sys/net/core/wmem_max")},
  };
}

}  // namespace mwbench
