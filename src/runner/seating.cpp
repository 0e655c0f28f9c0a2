#include "runner/seating.hpp"

#include <set>

namespace mwbench {

Seating::Seating(const Deployment& deployment, const HostPlan& plan)
    : seats(deployment.seats()), hosts(plan.hosts_of(seats)) {
  const auto& variant = *deployment.variant;
  try {
    if (variant.private_broker()) broker_host = plan.broker_host();
  } catch (const NotInstalled&) {
    // It need only be installed where it runs.
    if (plan.broker_host() == 0) throw;
    broker_host = plan.broker_host();
  }
}

void Seating::choose_cpus(const Deployment& deployment, const Hosts& all_hosts,
                          const std::map<std::size_t, Cpus>& taken) {
  const auto& method = deployment.method();
  placement.workers.resize(seats.size());
  shares_core.resize(seats.size());
  std::map<std::size_t, std::vector<std::size_t>> workers_by_machine;
  std::map<std::size_t, Cpus> taken_by_machine;
  for (const auto& [host, cpus] : taken) {
    std::ranges::copy(cpus, std::back_inserter(taken_by_machine[all_hosts.machine_of(host)]));
  }
  if (broker_host) workers_by_machine[all_hosts.machine_of(*broker_host)];
  for (std::size_t worker = 0; worker < seats.size(); ++worker) {
    workers_by_machine[all_hosts.machine_of(hosts[worker])].push_back(worker);
  }
  std::vector<Settings> streams;
  streams.reserve(deployment.streams.size());
  for (const auto& stream : deployment.streams) streams.push_back(stream.settings);

  for (const auto& [machine, workers] : workers_by_machine) {
    const auto& topology = all_hosts.facts(machine).topology;
    Seats here;
    for (const auto worker : workers) here.push_back(seats[worker]);
    const auto part = place(method, here, topology, taken_by_machine[machine]);
    const bool hosts_broker = broker_host && all_hosts.machine_of(*broker_host) == machine;
    if (hosts_broker) {
      placement.broker = part.broker;
      auto usable = part.broker;
      if (method.receive == ReceiveMode::spin) {
        for (const auto& cpus : part.workers)
          std::erase_if(usable, [&](int cpu) { return contains(cpus, cpu); });
      }
      broker_confined = usable.size() <= 1;
    }
    for (std::size_t i = 0; i < workers.size(); ++i) {
      placement.workers[workers[i]] = part.workers[i];
      shares_core[workers[i]] = part.shares_core(i, hosts_broker || deployment.variant->options.has("url"));
      cores_taken = cores_taken || overlap(part.workers[i], taken_by_machine[machine]);
    }
    placement.oversubscribed = placement.oversubscribed || part.oversubscribed;
    would_starve_host =
        would_starve_host || (method.priority && deployment.planned_time() > longest_starvation &&
                              saturates(streams, here, part, topology));
  }
}

std::vector<std::size_t> Seating::workers_on(std::size_t host) const {
  std::vector<std::size_t> workers;
  for (std::size_t worker = 0; worker < hosts.size(); ++worker) {
    if (hosts[worker] == host) workers.push_back(worker);
  }
  return workers;
}

std::vector<std::size_t> Seating::worker_hosts() const {
  const std::set distinct(hosts.begin(), hosts.end());
  return {distinct.begin(), distinct.end()};
}

std::vector<std::size_t> Seating::busy_hosts() const {
  std::set distinct(hosts.begin(), hosts.end());
  if (broker_host) distinct.insert(*broker_host);
  return {distinct.begin(), distinct.end()};
}

}  // namespace mwbench
