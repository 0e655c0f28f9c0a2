#include "runner/outcome.hpp"

namespace mwbench {
namespace {

void append(Accounts& all, const Accounts& more) {
  std::ranges::copy(more.usage.processes, std::back_inserter(all.usage.processes));
  all.cpu_times.resize(more.cpu_times.size());
  for (std::size_t reading = 0; reading < more.cpu_times.size(); ++reading) {
    std::ranges::copy(more.cpu_times[reading], std::back_inserter(all.cpu_times[reading]));
  }
  if (all.read_at.empty() || more.read_at.size() < all.read_at.size()) all.read_at = more.read_at;
  all.usage.window = std::max(all.usage.window, more.usage.window);
  all.usage.steal = std::max(all.usage.steal, more.usage.steal);
  const auto& neighbour = more.usage.neighbour;
  if (neighbour && neighbour->cpu > all.usage.neighbour.value_or(Neighbour{}).cpu)
    all.usage.neighbour = neighbour;
}

}  // namespace

void Outcome::add_sending(const Stream& stream, const StreamLogs& steps) {
  auto& times = sending.emplace_back(Sending{stream.name});
  for (const auto& source : steps.back()) {
    if (source.departures.empty()) continue;
    const bool stopped = source.mark.stopped != StopCause::none;
    const auto planned = stopped ? std::nullopt : stream.settings.time_of(stream.settings.length);
    times.first = std::min(times.first, source.mark.origin);
    times.last = std::max(times.last, source.departures.back().sent);
    times.covers_until =
        std::max({times.covers_until, times.last, source.mark.origin + planned.value_or(0ns)});
    times.stopped = times.stopped || stopped;
  }
  pacing_cpu.resize(steps.size());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (std::size_t source = 0; source < steps[step].size(); ++source)
      pacing_cpu[step][source_seat(stream.settings, source)] += steps[step][source].mark.pacing_cpu;
  }
}

void Outcome::add_replies(const std::vector<Reply>& connected, const Options& options) {
  for (const auto& reply : connected) effective.insert(reply.effective.begin(), reply.effective.end());
  effective["keeps_freed_memory"] = options.tuned() ? "true" : "false";
  memory_locked = std::ranges::all_of(connected, &Reply::memory_locked);
  std::vector<std::string> libraries;
  for (const auto& reply : connected) {
    if (reply.library.empty() || std::ranges::count(libraries, reply.library) > 0) continue;
    versions["library"] += (libraries.empty() ? "" : " and ") + reply.library;
    libraries.push_back(reply.library);
  }
  if (auto announced = effective.extract("broker_version")) versions["broker"] = announced.mapped();
  if (!broker) return;
  versions["broker"] = broker->version;
  for (const auto& [name, value] : broker->settings) effective["broker." + name] = value;
}

void Outcome::add_processes(const std::map<std::size_t, Inspect::Answer>& inspected, const Hosts& all_hosts) {
  processes.resize(seating.seats.size());
  machines.resize(processes.size());
  members.resize(processes.size());
  std::size_t host_number = 0;
  for (const auto& [host, answer] : inspected) {
    auto places = seating.workers_on(host);
    if (answer.records.size() > places.size()) {
      places.push_back(processes.size());
      processes.emplace_back();
      machines.emplace_back();
      members.emplace_back();
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      processes[places[i]] = answer.records.at(i);
      if (all_hosts.plan().launches()) processes[places[i]].host = host_number;
      machines[places[i]] = all_hosts.machine_of(host);
    }
    for (std::size_t i = 0; i < answer.processes.size(); ++i) {
      members[places.at(std::min(i, places.size() - 1))].push_back(accounted.size());
      accounted.emplace_back(all_hosts.machine_of(host), answer.processes[i]);
    }
    ++host_number;
  }
}

void Outcome::add_endings(const std::map<std::size_t, Finish::Answer>& endings, bool ran_to_end,
                          const Hosts& all_hosts) {
  if (ran_to_end) accounts.emplace();
  idle_states_held = true;
  for (const auto host : seating.busy_hosts()) {
    const auto found = endings.find(host);
    if (found == endings.end() || !found->second.accounts) accounts.reset();
    if (found == endings.end()) continue;
    auto ending = found->second;
    logs += ending.logs;
    idle_states_held = idle_states_held && ending.idle_states_held;
    if (ending.priority_ended)
      priority_ended = std::min(*ending.priority_ended, priority_ended.value_or(TimePoint::max()));
    if (!accounts) continue;
    // Another host's worker, on the same machine, is no stranger.
    auto& neighbour = ending.accounts->usage.neighbour;
    if (neighbour &&
        std::ranges::count(accounted, std::pair(all_hosts.machine_of(host), neighbour->pid)) > 0) {
      neighbour.reset();
    }
    append(*accounts, *ending.accounts);
  }
}

void Outcome::add_hosts(const Deployment& deployment, const Hosts& all_hosts, const HostClocks& clocks) {
  for (const auto host : seating.worker_hosts()) {
    const auto cap = number_in(all_hosts.facts(host).environment, "rmem_max");
    if (cap) receive_buffer_cap = std::min(*cap, receive_buffer_cap.value_or(*cap));
  }
  for (const auto& stream : deployment.streams) {
    auto& widest = clock_errors.emplace_back();
    for (std::size_t source = 0; source < stream.settings.sources(); ++source) {
      const auto publisher = source_seat(stream.settings, source);
      for (Seat subscriber{publisher.pair, true}; subscriber.carries(stream.settings); ++subscriber.index) {
        widest =
            std::max(widest, clocks.error_between(seating.host_of(publisher), seating.host_of(subscriber)));
      }
    }
  }
  if (!all_hosts.plan().launches()) return;
  for (const auto host : seating.busy_hosts()) {
    const auto& address = all_hosts.plan().hosts[host].address;
    auto& record =
        hosts.emplace_back(HostRecord{.launched = host != 0,
                                      .address = address.empty() ? std::nullopt : std::optional(address),
                                      .environment = all_hosts.facts(host).environment,
                                      .clock = clocks.record_of(host)});
    for (const auto worker : seating.workers_on(host)) {
      const auto* role = seating.seats[worker].role();
      if (std::ranges::count(record.roles, role) == 0) record.roles.emplace_back(role);
    }
    if (seating.broker_host == host) record.roles.emplace_back("broker");
  }
}

std::optional<int> Outcome::priority() const {
  if (processes.empty()) return std::nullopt;
  const auto lowest =
      std::ranges::min(std::span(processes).first(seating.seats.size()), {}, &ProcessRecord::priority);
  return lowest.policy == "fifo" ? std::optional(lowest.priority) : std::nullopt;
}

bool Outcome::placed_as_planned() const {
  const auto& planned = seating.placement.workers;
  for (std::size_t worker = 0; worker < planned.size(); ++worker) {
    if (!std::ranges::is_permutation(planned[worker], processes.at(worker).cpus)) return false;
  }
  return true;
}

}  // namespace mwbench
