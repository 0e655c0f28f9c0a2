#include "worker/channel.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>

#include "system/files.hpp"
#include "system/json.hpp"

namespace mwbench {

MWBENCH_JSON(Options, values)
MWBENCH_JSON(Workload, delivery, min_size, max_size, subscribers, processes, echo, flood, polled)
MWBENCH_JSON(Session, options, workload, private_domain)
MWBENCH_JSON(Extent, count, duration)
MWBENCH_JSON(Settings, pattern, rate, length, warmup, subscribers, pairs, watermark, delivery, receive,
             poll_period, priority, timeout, max_time, verify)
MWBENCH_JSON(Job, transport, session, settings, sizes, reliable, priming, yield_interval, seed, nonce,
             log_capacity, most_backlog, pair, subscriber, cpus, shares_core)
MWBENCH_JSON(Peers, addresses, processes, cpus)
MWBENCH_JSON(ThreadUsage, cpu, waited, turns, involuntary_switches)
MWBENCH_JSON(ProcessUsage, cpu, involuntary_switches, minor_faults, major_faults, udp_drops, max_rss_bytes,
             most_delayed)
MWBENCH_JSON(Neighbour, name, pid, cpu)
MWBENCH_JSON(Usage, window, processes, steal, neighbour)
MWBENCH_JSON(Accounts, usage, cpu_times, read_at)
MWBENCH_JSON(Reply, error, addresses, library, effective, memory_locked, accounts)
static void to_json(Json& /*json*/, Channel::Proceed /*order*/) {}
static void from_json(const Json& /*json*/, Channel::Proceed& /*order*/) {}

namespace {

constexpr std::size_t longest_message = 64 << 20;
constexpr std::size_t length_digits = 10;

std::string header_for(std::size_t length) {
  return fmt::format("mwbench {:04} {:0{}}\n", protocol_version, length, length_digits);
}

}  // namespace

template <typename Message>
bool Channel::send(const Message& message) {
  std::string body;
  Json::to_cbor(message, body);
  try {
    write_all(output_.get(), header_for(body.size()) + body, "to the other process");
    return true;
  } catch (const Failure&) {
    return false;
  }
}

template <typename Message>
std::optional<Message> Channel::receive() {
  auto header = header_for(0);
  if (!read_exactly(header.data(), header.size())) return std::nullopt;
  std::size_t length = 0;
  std::from_chars(&header.back() - length_digits, &header.back(), length);
  if (header != header_for(length) || length > longest_message) {
    throw Failure(fmt::format("the other executable does not speak version {} of the worker protocol",
                              protocol_version));
  }
  std::string body(length, '\0');
  if (!read_exactly(body.data(), length)) return std::nullopt;
  try {
    return Json::from_cbor(body).get<Message>();
  } catch (const std::exception&) {
    throw Failure("a message between runner and worker is damaged");
  }
}

bool Channel::read_exactly(char* bytes, std::size_t count) {
  while (count > 0) {
    const auto got = read(input_.get(), bytes, count);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    bytes += got;
    count -= static_cast<std::size_t>(got);
  }
  return true;
}

template bool Channel::send(const Job&);
template bool Channel::send(const Peers&);
template bool Channel::send(const Reply&);
template bool Channel::send(const Proceed&);
template std::optional<Job> Channel::receive();
template std::optional<Peers> Channel::receive();
template std::optional<Reply> Channel::receive();
template std::optional<Channel::Proceed> Channel::receive();

}  // namespace mwbench
