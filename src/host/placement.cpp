#include "host/placement.hpp"

#include <fmt/format.h>

#include <set>
#include <thread>

#include "scenario/cpu_choice.hpp"
#include "system/host.hpp"
#include "system/process.hpp"

namespace mwbench {
namespace {

Cpus kernel_cpus(const std::string& file) {
  return parse_cpu_list(kernel_value("/sys/devices/system/cpu/" + file));
}

Cpus without(Cpus cpus, const Cpus& others) {
  std::erase_if(cpus, [&](int cpu) { return contains(others, cpu); });
  return cpus;
}

/// Isolated CPUs are in no default affinity, yet they were set aside for such work as this.
Cpus allowed_cpus(const Cpus& isolated) {
  auto allowed = scheduling_of(0)->cpus;
  const auto online = kernel_cpus("online");
  if (isolated.empty() || allowed != without(online, isolated)) return allowed;
  std::thread([&] {
    if (set_cpus(0, online)) allowed = scheduling_of(0)->cpus;
  }).join();
  return allowed;
}

std::vector<Cpus> cores_without(std::vector<Cpus> cores, const Cpus& cpus) {
  std::erase_if(cores, [&](const Cpus& core) { return overlap(core, cpus); });
  return cores;
}

Cpus first_threads(const std::vector<Cpus>& cores) {
  Cpus cpus;
  for (const auto& core : cores) cpus.push_back(core.front());
  return cpus;
}

/// The lists of roles that have no process on this machine are not meant for it.
CpuChoice choice_for(CpuChoice choice, const Seats& seats) {
  if (std::ranges::count(seats, false, &Seat::subscribes) == 0) choice.publisher.clear();
  if (std::ranges::count(seats, true, &Seat::subscribes) == 0) choice.subscriber.clear();
  return choice;
}

void check_allowed(const CpuChoice& choice, const Cpus& allowed) {
  for (const auto* asked : {&choice.pool, &choice.publisher, &choice.subscriber, &choice.broker}) {
    if (const auto refused = without(*asked, allowed); !refused.empty()) {
      throw UsageError(fmt::format("cpus: this process may not use CPU {}; choose among {}", refused.front(),
                                   fmt::join(std::set(allowed.begin(), allowed.end()), ",")));
    }
  }
}

/// The CPUs that roles without a list of their own draw from, in order.
Cpus pool_for(const CpuChoice& choice, std::size_t processes, const Topology& topology, const Cpus& taken) {
  if (!choice.pool.empty()) return choice.pool;
  Topology free = topology;
  for (const auto* avoided : {&choice.publisher, &choice.subscriber, &choice.broker, &taken}) {
    if (auto left = cores_without(free.cores, *avoided); !left.empty()) free.cores = std::move(left);
  }
  // CPU 0 takes most interrupts.
  if (free.cores.size() > processes) free.cores = cores_without(free.cores, {0});
  auto pool = first_threads(free.cores);
  if (pool.size() < processes) std::ranges::copy(without(free.all(), pool), std::back_inserter(pool));
  return pool;
}

/// With a CPU for each node, each gets its own, up to `width` of them. Otherwise they share all, and the
/// kernel balances.
Cpus share_of(const Cpus& cpus, std::size_t node, std::size_t nodes, std::size_t width) {
  width = std::min(width, cpus.size() / nodes);
  if (width == 0) return cpus;
  const auto share = std::span(cpus).subspan(node * width, width);
  return {share.begin(), share.end()};
}

}  // namespace

Cpus Topology::all() const {
  Cpus cpus;
  for (const auto& core : cores) cpus.insert(cpus.end(), core.begin(), core.end());
  return cpus;
}

Topology read_topology() {
  const auto isolated = kernel_cpus("isolated");
  auto left = allowed_cpus(isolated);
  std::ranges::stable_partition(left, [&](int cpu) { return contains(isolated, cpu); });
  Topology topology{.inherited = scheduling_of(0)->cpus};
  while (!left.empty()) {
    auto siblings = kernel_cpus(fmt::format("cpu{}/topology/thread_siblings_list", left.front()));
    siblings.push_back(left.front());
    topology.cores.push_back(without(left, without(left, siblings)));
    left = without(left, siblings);
  }
  return topology;
}

Cpus cpus_taken_by_others() {
  Cpus taken;
  for (const pid_t process : ids_in("/proc")) {
    if (process == getpid() || !is_user_process(process)) continue;
    for (const pid_t thread : threads_of(process)) {
      const auto scheduling = scheduling_of(thread);
      if (scheduling && scheduling->priority > 0 && scheduling->cpus.size() == 1)
        taken.push_back(scheduling->cpus[0]);
    }
  }
  return taken;
}

bool Placement::shares_core(std::size_t worker, bool with_broker) const {
  const auto overlaps = [&](const Cpus& others) { return overlap(workers[worker], others); };
  return std::ranges::count_if(workers, overlaps) > 1 || (with_broker && overlaps(broker));
}

Placement place(const Settings& settings, const Seats& seats, const Topology& topology, const Cpus& taken) {
  const auto choice = choice_for(settings.cpus, seats);
  const auto allowed = topology.all();
  if (!choice.pinned) {
    return {std::vector(seats.size(), topology.inherited), topology.inherited,
            seats.size() > topology.cores.size()};
  }
  check_allowed(choice, allowed);

  auto pool = pool_for(choice, seats.size(), topology, taken);
  // A core for each stream's thread, as far as that leaves one to a broker.
  const auto spare_for_streams = pool.size() - (choice.pool.empty() ? 1 : 0);
  const auto width = std::clamp<std::size_t>(spare_for_streams / std::max<std::size_t>(1, seats.size()), 1,
                                             settings.streams);
  const auto publisher_count = static_cast<std::size_t>(std::ranges::count(seats, false, &Seat::subscribes));
  const auto subscriber_count = seats.size() - publisher_count;
  auto publishers = choice.publisher;
  if (publishers.empty() && publisher_count > 0) {
    // When cores are short, publishers still keep their own, up to half of them.
    const bool contested =
        choice.subscriber.empty() && subscriber_count > 0 && pool.size() < seats.size() * width;
    const auto count = std::min(publisher_count * width, contested ? pool.size() / 2 : pool.size());
    publishers.assign(pool.begin(),
                      pool.begin() + std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(count)));
    if (pool.size() > publishers.size()) pool = without(pool, publishers);
  }
  const auto subscribers = choice.subscriber.empty() ? pool : choice.subscriber;
  const auto subscriber_width = choice.subscriber.empty() ? width : settings.streams;

  Placement placement;
  std::set<int> used;
  std::size_t publisher = 0;
  std::size_t subscriber = 0;
  for (const auto& seat : seats) {
    placement.workers.push_back(seat.subscribes
                                    ? share_of(subscribers, subscriber++, subscriber_count, subscriber_width)
                                    : share_of(publishers, publisher++, publisher_count, settings.streams));
  }
  for (const auto& cpus : placement.workers) used.insert(cpus.begin(), cpus.end());
  const Topology spare{cores_without(topology.cores, {used.begin(), used.end()})};
  placement.oversubscribed = topology.cores.size() - spare.cores.size() < seats.size();

  const auto& bounds = choice.pool.empty() ? allowed : choice.pool;
  placement.broker = choice.broker;
  if (placement.broker.empty())
    placement.broker = without(without(bounds, without(bounds, spare.all())), taken);
  if (placement.broker.empty()) placement.broker = bounds;
  return placement;
}

bool saturates(const std::vector<Settings>& streams, const Seats& seats, const Placement& placement,
               const Topology& topology) {
  std::set<int> covered;
  std::size_t busy = 0;
  for (std::size_t worker = 0; worker < seats.size(); ++worker) {
    const auto threads = std::ranges::count_if(streams, [&](const Settings& stream) {
      const bool spins = stream.receive == ReceiveMode::spin && (stream.echo() || seats[worker].subscribes);
      return seats[worker].carries(stream) && (spins || (!stream.rate && stream.watermark != 1));
    });
    if (threads == 0) continue;
    busy += threads;
    covered.insert(placement.workers[worker].begin(), placement.workers[worker].end());
  }
  return std::min(busy, covered.size()) >= topology.all().size();
}

}  // namespace mwbench
