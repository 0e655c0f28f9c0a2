#include "runner/checkup.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <filesystem>
#include <thread>

#include "analysis/statistics.hpp"
#include "host/placement.hpp"
#include "scenario/units.hpp"
#include "scenario/variant.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

Check judged(std::string subject, bool well, std::string state, std::string fix) {
  return {std::move(subject), std::move(state), well ? "" : std::move(fix)};
}

std::string raise_limit(std::string_view limit) {
  return fmt::format(
      "echo \"$USER - {}\" | sudo tee -a /etc/security/limits.d/mwbench.conf  # then log in again", limit);
}

std::vector<Check> privileges(const Fields& host) {
  const bool realtime = priority_permitted(99);
  const bool locked = lock_memory();
  munlockall();
  const bool held = static_cast<bool>(hold_idle_states());
  const auto runtime = number_in(host, "sched_rt_runtime_us").value_or(-1);
  const auto period = number_in(host, "sched_rt_period_us").value_or(0);
  const bool throttled = runtime >= 0 && runtime < period;
  return {
      judged("Real-time priority", realtime,
             realtime ? "SCHED_FIFO 99 is permitted" : "SCHED_FIFO 99 is refused", raise_limit("rtprio 99")),
      judged("Memory locking", locked, locked ? "permitted" : "refused", raise_limit("memlock unlimited")),
      judged("Idle states", held, held ? "can be held off" : "cannot be held off",
             "sudo setfacl -m \"u:$USER:rw\" /dev/cpu_dma_latency"),
      judged("Real-time throttling", !throttled,
             throttled ? fmt::format("a saturated core stops for {} in each {}",
                                     format_time(1e3 * (period - runtime)), format_time(1e3 * period))
                       : "off",
             "sudo sysctl -w kernel.sched_rt_runtime_us=-1")};
}

std::vector<Check> processors(const Fields& host) {
  const auto cores = read_topology().cores.size();
  const auto governor = text_in(host, "governor");
  const auto isolated = text_in(host, "isolated_cpus");
  const auto clock = text_in(host, "clock_source");
  const bool smt = text_in(host, "smt") == "true";
  const bool guest = text_in(host, "virtual_machine") == "true";
  return {
      judged("Cores", cores >= 3, fmt::format("{} allowed", cores),
             "Use a machine with 3 or more: one for the publisher, each subscriber and the broker."),
      judged("Isolated cores", !isolated.empty(), isolated.empty() ? "none" : isolated,
             "Boot with isolcpus=2,3 nohz_full=2,3 (in /etc/default/grub; then sudo update-grub)."),
      judged("Frequency governor", governor.empty() || governor == "performance",
             governor.empty() ? "not under this system's control" : governor,
             "echo performance | sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"),
      judged("SMT", !smt, smt ? "on: other tasks can share a worker's core" : "off",
             "echo off | sudo tee /sys/devices/system/cpu/smt/control"),
      judged("Virtualisation", !guest,
             guest ? "a virtual machine: its host can pause any core" : "none found",
             "Use a physical machine for tails, or compare only variants of one run."),
      judged("Clock source", clock != "hpet" && clock != "acpi_pm" && clock != "jiffies" && clock != "xen",
             clock, "echo tsc | sudo tee /sys/devices/system/clocksource/clocksource0/current_clocksource")};
}

std::vector<Check> buffers(const Fields& host) {
  const auto cap = std::min(number_in(host, "rmem_max"), number_in(host, "wmem_max"));
  std::error_code absent;
  const auto space = std::filesystem::space("/dev/shm", absent);
  const double free = absent ? 0 : static_cast<double>(space.available);
  return {judged("Socket buffers", !cap || cap >= 4 << 20,
                 cap ? "capped at " + format_bytes(*cap) : "cap not visible here",
                 "sudo sysctl -w net.core.rmem_max=4194304 net.core.wmem_max=4194304"),
          judged("/dev/shm", free >= 256 << 20, format_bytes(free) + " free",
                 "sudo mount -o remount,size=1g /dev/shm  # or docker run --shm-size=1g")};
}

Check wakeup_noise() {
  std::vector<std::int64_t> lateness(500);
  std::thread([&] {
    set_priority(0, 99);
    prctl(PR_SET_TIMERSLACK, 1);
    for (auto& late : lateness) {
      const auto alarm = Clock::now() + 1ms;
      std::this_thread::sleep_until(alarm);
      late = (Clock::now() - alarm).count();
    }
  }).join();
  const auto noise = *statistics_of(lateness, {});
  return judged("Wake-up lateness", Duration(noise.p99) < 150us,
                fmt::format("p50 {}, p99 {}, max {}", format_time(Duration(noise.p50)),
                            format_time(Duration(noise.p99)), format_time(Duration(noise.max))),
                "Fix the findings above, and stop busy programs: top -b -n 1 | head");
}

}  // namespace

std::vector<Check> check_host() {
  const auto host = host_facts();
  std::vector<Check> checks;
  for (const auto part : {privileges, processors, buffers})
    std::ranges::move(part(host), std::back_inserter(checks));
  checks.push_back(wakeup_noise());
  return checks;
}

std::vector<Check> check_transports(const Registry& registry) {
  std::vector<Check> checks;
  for (const auto& adapter : registry.adapters) {
    if (adapter.library.empty()) continue;
    const auto obstacle = obstacle_to(adapter);
    checks.push_back(
        {adapter.name, adapter.library + (obstacle ? ", but it cannot run" : ""), obstacle.value_or("")});
    if (obstacle) continue;
    for (const auto& [option, cause] : obstructed_choices(adapter)) {
      checks.push_back({fmt::format("{},{}", adapter.name, option), "cannot run", cause});
    }
  }
  for (const auto& adapter : registry.absent) {
    checks.push_back(
        {adapter.name, "not in this build", "Install " + adapter.packages + ", and build again."});
  }
  return checks;
}

}  // namespace mwbench
