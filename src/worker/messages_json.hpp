#pragma once

#include "system/json.hpp"
#include "worker/channel.hpp"
#include "worker/job.hpp"

// How messages are encoded. Only the files that instantiate Channel::send and receive include it.

namespace mwbench {

MWBENCH_JSON(Options, values)
MWBENCH_JSON(Workload, delivery, min_size, max_size, subscribers, processes, echo, flood, polled, publishers,
             streams, several_hosts, pipelined)
MWBENCH_JSON(Network, address, peers)
MWBENCH_JSON(Session, options, workload, private_domain, network)
MWBENCH_JSON(Extent, count, duration)
MWBENCH_JSON(Arrivals, poisson, burst)
MWBENCH_JSON(Settings, pattern, rate, arrivals, length, warmup, subscribers, pairs, publishers, watermark,
             delivery, receive, poll_period, priority, hold_idle, timeout, max_time, verify, streams)
MWBENCH_JSON(Seat, pair, subscribes, index)
MWBENCH_JSON(Job, transport, session, stream, stream_name, settings, workload, sizes, reliable, priming,
             yield_interval, seed, nonce, log_capacity, spill_at, most_backlog, spare_backlog, board_offset,
             first_sender, senders, relayed, seat, cpus, shares_core)
MWBENCH_JSON(Peers, addresses, processes, cpus)
MWBENCH_JSON(ThreadUsage, cpu, waited, turns, involuntary_switches)
MWBENCH_JSON(ProcessUsage, cpu, involuntary_switches, minor_faults, major_faults, udp_drops, max_rss_bytes,
             most_delayed)
MWBENCH_JSON(Neighbour, name, pid, cpu)
MWBENCH_JSON(Usage, window, processes, steal, neighbour)
MWBENCH_JSON(Accounts, usage, cpu_times, read_at)
MWBENCH_JSON(Reply, error, addresses, library, effective, memory_locked, accounts)

template <typename Empty>
  requires std::is_empty_v<Empty>
void to_json(Json& /*json*/, const Empty& /*message*/) {}
template <typename Empty>
  requires std::is_empty_v<Empty>
void from_json(const Json& /*json*/, Empty& /*message*/) {}

template <typename Message>
bool Channel::send(const Message& message) {
  std::string body;
  Json::to_cbor(message, body);
  return send_body(body);
}

template <typename Message>
std::optional<Message> Channel::receive(const std::function<void()>& meanwhile) {
  const auto body = receive_body(meanwhile);
  if (!body) return std::nullopt;
  try {
    return Json::from_cbor(*body).get<Message>();
  } catch (const std::exception&) {
    throw Failure("a message between two mwbench processes is damaged");
  }
}

}  // namespace mwbench
