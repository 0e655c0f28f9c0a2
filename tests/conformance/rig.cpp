#include "rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "mwbench/shared_memory.hpp"
#include "scenario/joint_workload.hpp"

namespace mwbench::conformance {
namespace {

constexpr std::size_t smallest_size = 8;

/// Completes each of `streams`, and returns the session's.
Workload cover(std::vector<Workload>& streams, bool several_hosts) {
  auto all = joint_workload(streams);
  const auto complete = [&](Workload& workload) {
    workload.min_size = smallest_size;
    workload.processes = all.publishers + all.subscribers;
    workload.streams = streams.size();
    workload.several_hosts = several_hosts;
  };
  std::ranges::for_each(streams, complete);
  complete(all);
  return all;
}

/// Names the topics of one stream.
struct Topics {
  Topic data(std::size_t publisher = 0) const {
    auto topic = named("data_0");
    topic.subscribers = workload.subscribers;
    topic.publishers = workload.publishers;
    topic.publisher = publisher;
    return topic;
  }
  Topic reply(std::size_t subscriber) const { return named(fmt::format("reply_0_{}", subscriber)); }

  Topic named(std::string purpose) const {
    if (workload.streams > 1) purpose += fmt::format("_{}", stream);
    return {.name = fmt::format("contract_{}_{}", nonce, purpose),
            .purpose = purpose,
            .stream = stream,
            .workload = workload};
  }

  std::uint32_t nonce;
  std::size_t stream;
  Workload workload;
};

}  // namespace

const PrivateBroker& shared_broker(const BrokerRecipe& recipe, const std::string& address) {
  // Logs have no name, so a killed suite leaves none behind.
  static std::map<std::string, Descriptor> logs;
  static std::map<std::string, PrivateBroker> brokers;
  const auto mwbench = std::filesystem::path(own_executable()).replace_filename("mwbench");
  const auto name = recipe.name + "-" + address;
  if (!logs[name]) logs[name] = make_shared_memory(0);
  const auto log = fmt::format("/proc/self/fd/{}", logs[name].get());
  return brokers.try_emplace(name, recipe, mwbench, log, [] {}, address).first->second;
}

void run_together(const std::vector<std::function<void()>>& tasks) {
  std::list<std::jthread> threads;
  for (const auto& task : tasks) {
    threads.emplace_back([&task] {
      try {
        task();
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
    });
  }
}

std::size_t Rig::largest_supported(const std::vector<std::size_t>& sizes) const {
  std::size_t largest = 0;
  for (const auto size : sizes) {
    if (traits_for({.min_size = smallest_size, .max_size = size}).unsupported.empty()) largest = size;
  }
  return largest;
}

Session Rig::session_of(std::size_t process, const Workload& workload) const {
  Session session{variant.options, workload, 1 + getpid() % 100, {hosts[process % hosts.size()], hosts}};
  if (const auto recipe = variant.private_broker()) {
    session.options.values["url"] = shared_broker(*recipe, hosts.front()).started().url;
  }
  return session;
}

void Rig::connect(std::vector<Workload> streams) {
  const auto all = cover(streams, hosts.size() > 1);
  std::vector<Topics> topics;
  for (const auto& stream : streams) {
    if (const auto why = traits_for(stream).unsupported; !why.empty()) throw Failure("unsupported: " + why);
    topics.push_back({std::random_device()(), topics.size(), stream});
  }
  while (transports.size() < all.processes) {
    transports.push_back(variant.adapter->open(session_of(transports.size(), all)));
  }
  const auto subscribing = std::span(transports).subspan(all.publishers);

  flows.resize(streams.size());
  for (const auto& of : topics) {
    auto& readers = flows[of.stream].readers;
    for (std::size_t i = 0; i < of.workload.subscribers; ++i) {
      readers.emplace_back(subscribing[i]->open_subscriber(of.data()), variant.options.listener());
    }
    for (std::size_t i = 0; of.workload.echo && i < of.workload.subscribers; ++i) {
      readers.emplace_back(transports.front()->open_subscriber(of.reply(i)), variant.options.listener());
    }
  }
  for (const auto& of : topics) {
    auto& flow = flows[of.stream];
    std::vector<std::string> addresses;
    auto reply_reader = flow.readers.begin();
    while (addresses.size() < of.workload.subscribers) addresses.push_back(reply_reader++->address());
    for (std::size_t i = 0; i < of.workload.publishers; ++i) {
      flow.publishers.push_back(transports[i]->open_publisher(of.data(i), addresses));
    }
    for (auto reader = flow.readers.begin(); reply_reader != flow.readers.end(); ++reader, ++reply_reader) {
      const auto i = flow.echoers.size();
      flow.echoers.push_back(subscribing[i]->open_publisher(of.reply(i), {reply_reader->address()}));
      reader->echo = flow.echoers.back().get();
    }
  }
  for (const auto& of : topics) {
    for (auto& reader : flows[of.stream].readers) reader.start(of.workload.polled ? 0ms : 20ms);
  }
  for (auto& flow : flows) flow.probe();
}

void Rig::TearDown() {
  for (auto& flow : flows) std::ranges::for_each(flow.readers, &Reader::stop);
  for (auto& flow : flows) std::ranges::for_each(flow.readers, &Reader::close);
  flows.clear();
  for (auto& transport : transports) transport.reset();
}

}  // namespace mwbench::conformance
