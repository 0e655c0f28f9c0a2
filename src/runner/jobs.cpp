#include "runner/jobs.hpp"

#include <fmt/format.h>

#include <random>

#include "system/host.hpp"

namespace mwbench {
namespace {

std::string name_of(const Seat& seat, const Seats& all) {
  const bool only_publisher = !seat.subscribes && !std::ranges::binary_search(all, Seat{seat.pair, false, 1});
  return (only_publisher ? "the publisher" : fmt::format("{} {}", seat.role(), seat.index)) +
         (all.back().pair > 0 ? fmt::format(" of pair {}", seat.pair) : "");
}

Network network_of(std::size_t host, const Seating& seating, const HostPlan& plan) {
  Network network{plan.hosts[host].address_or_loopback(), {}};
  for (const auto peer : seating.worker_hosts()) {
    const auto address = plan.hosts[peer].address_or_loopback();
    if (std::ranges::count(network.peers, address) == 0) network.peers.push_back(address);
  }
  return network;
}

}  // namespace

std::uint64_t default_backlog(const Settings& settings, std::uint64_t size, std::uint64_t memory) {
  // A broker can hold a copy for each subscriber, and spends memory on each message besides its bytes.
  constexpr std::uint64_t overhead = 1024;
  const auto affordable = std::min<std::uint64_t>(memory / 8, 2ULL << 30) / settings.streams;
  return std::max<std::uint64_t>(2,
                                 affordable / settings.sources() / settings.subscribers / (size + overhead));
}

Jobs jobs_for(const Deployment& deployment, const Seating& seating, const Hosts& hosts) {
  std::random_device random;
  const auto nonce = std::uniform_int_distribution<std::uint64_t>()(random);
  const auto memory_for_logs = std::min(available_memory(), hosts.memory()) / deployment.streams.size();
  std::size_t senders = 0;
  for (const auto& stream : deployment.streams) senders += stream.settings.sources();

  Jobs jobs;
  std::size_t first_sender = 0;
  auto board_offset = Board::shared_bytes(senders);
  for (const auto& stream : deployment.streams) {
    const auto& settings = stream.settings;
    const auto log_size = log_size_for(settings, stream.sizes.size(), memory_for_logs);
    auto& job = jobs.emplace_back(
        Job{.transport = deployment.variant->adapter->name,
            .stream = jobs.size(),
            .stream_name = stream.name,
            .settings = settings,
            .workload = stream.workload,
            .sizes = stream.sizes,
            .reliable = stream.traits.guarantee == Delivery::reliable,
            .priming = stream.traits.priming,
            .yield_interval = stream.traits.yield_interval,
            .seed = deployment.seed,
            .nonce = nonce,
            .log_capacity = log_size.capacity,
            .spill_at = log_size.spill_at,
            .spare_backlog = default_backlog(settings, stream.workload.max_size, hosts.memory()),
            .board_offset = board_offset,
            .first_sender = first_sender,
            .senders = senders,
            .relayed = seating.busy_hosts().size() > 1});
    for (const auto size : stream.sizes) {
      job.most_backlog.push_back(settings.max_backlog ? *settings.max_backlog / size + 1
                                                      : default_backlog(settings, size, hosts.memory()));
    }
    board_offset += Board::bytes_for(job);
    first_sender += settings.sources();
  }
  return jobs;
}

Start start_order(const Deployment& deployment, const Seating& seating, const Hosts& hosts, std::size_t host,
                  Session session) {
  session.network = network_of(host, seating, hosts.plan());
  Start order{.session = std::move(session),
              .priority = seating.would_starve_host ? std::nullopt : deployment.method().priority,
              .broker_cpus = seating.placement.broker};
  const auto place = host == 0 ? "" : " on " + text_in(hosts.facts(host).environment, "host");
  for (const auto worker : seating.workers_on(host)) {
    order.workers.push_back({name_of(seating.seats[worker], seating.seats) + place,
                             seating.placement.workers[worker], seating.shares_core[worker]});
  }
  const auto& options = order.session.options;
  if (options.has("library_path")) order.environment["LD_LIBRARY_PATH"] = options.text("library_path");
  if (const char* password = std::getenv(options.text("password_env").c_str())) {
    order.environment[options.text("password_env")] = password;
  }
  return order;
}

Addresses addresses_for(const Seat& seat, const Deployment& deployment, const Seating& seating,
                        const std::vector<Reply>& bound) {
  Addresses addresses;
  for (auto stream = deployment.streams.begin(); stream != deployment.streams.end(); ++stream) {
    const auto& settings = stream->settings;
    if (!seat.carries(settings)) continue;
    const auto opened_by = [&](const Seat& peer) -> const auto& {
      const auto earlier = std::count_if(deployment.streams.begin(), stream,
                                         [&](const Stream& other) { return peer.carries(other.settings); });
      return bound[seating.worker_at(peer)].addresses.at(earlier);
    };
    auto& of_stream = addresses.emplace_back();
    if (seat.subscribes && settings.echo())
      of_stream.push_back(opened_by({seat.pair, false, 0}).at(seat.index));
    for (Seat peer{seat.pair, true}; !seat.subscribes && peer.carries(settings); ++peer.index) {
      of_stream.push_back(opened_by(peer).at(0));
    }
  }
  return addresses;
}

}  // namespace mwbench
