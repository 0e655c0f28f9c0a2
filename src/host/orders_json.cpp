#include "host/orders.hpp"
#include "results/records_json.hpp"
#include "worker/messages_json.hpp"

template <>
struct nlohmann::adl_serializer<mwbench::TimePoint> {
  static void to_json(mwbench::Json& json, mwbench::TimePoint time) { json = time.time_since_epoch(); }
  static void from_json(const mwbench::Json& json, mwbench::TimePoint& time) {
    time = mwbench::TimePoint(json.get<mwbench::Duration>());
  }
};

/// The index of the alternative, then its value.
template <typename... Alternatives>
  requires(!std::is_same_v<std::variant<Alternatives...>, mwbench::Value>)
struct nlohmann::adl_serializer<std::variant<Alternatives...>> {
  static void to_json(mwbench::Json& json, const std::variant<Alternatives...>& message) {
    std::visit([&](const auto& held) { json = mwbench::Json::array({message.index(), held}); }, message);
  }
  static void from_json(const mwbench::Json& json, std::variant<Alternatives...>& message) {
    const auto wanted = json.at(0).get<std::size_t>();
    if (wanted >= sizeof...(Alternatives)) throw std::range_error("unknown message");
    std::size_t index = 0;
    ((index++ == wanted ? void(message = json.at(1).get<Alternatives>()) : void()), ...);
  }
};

namespace mwbench {

MWBENCH_JSON(Topology, cores, inherited)
MWBENCH_JSON(StartedBroker, url, version, settings)
MWBENCH_JSON(StepMark, begun, stopped, first_seq, first_departure, origin, schedule_seed, pacing_cpu)
MWBENCH_JSON(BoardNews::Log, number, reached, missing, written, foreign, held_up)
MWBENCH_JSON(BoardNews, command, readings, start, meetings, logs)
MWBENCH_JSON(HostFacts, environment, topology, machine_id, clock_id, network_id, has_address)
MWBENCH_JSON(Introduce, address, longest_silence)
MWBENCH_JSON(UseBroker, transport, options, address)
MWBENCH_JSON(UseBroker::Answer, started, password)
MWBENCH_JSON(Prepare, streams, seats)
MWBENCH_JSON(Prepare::Answer, taken)
MWBENCH_JSON(ClaimDomain, wanted, participants)
MWBENCH_JSON(ClaimDomain::Answer, domain)
MWBENCH_JSON(Start::Worker, name, cpus, shares_core)
MWBENCH_JSON(Start, session, priority, workers, environment, broker_cpus)
MWBENCH_JSON(Poll, patience, news)
MWBENCH_JSON(Poll::Answer, replies, awaited, news)
MWBENCH_JSON(Connect, addresses)
MWBENCH_JSON(Inspect::Answer, records, processes)
MWBENCH_JSON(Diagnose::Answer, broker, worker)
MWBENCH_JSON(Finish, patience)
MWBENCH_JSON(Finish::Answer, accounts, idle_states_held, priority_ended, logs, news)
MWBENCH_JSON(Fetch, log, offset)
MWBENCH_JSON(Refusal, cause)

// Records travel as they lie in memory, which is alike on every little-endian machine.
static_assert(std::endian::native == std::endian::little && sizeof(Departure) == 16 && sizeof(Arrival) == 24);

static void to_json(Json& json, const LogPart& part) {
  json = Json::array({Json::binary(part.records), part.marks, part.last});
}
static void from_json(const Json& json, LogPart& part) {
  part = {json.at(0).get_binary(), json.at(1).get<std::vector<StepMark>>(), json.at(2).get<bool>()};
}

template bool Channel::send(const Order&);
template bool Channel::send(const Answer&);
template std::optional<Order> Channel::receive(const std::function<void()>&);
template std::optional<Answer> Channel::receive(const std::function<void()>&);

}  // namespace mwbench
