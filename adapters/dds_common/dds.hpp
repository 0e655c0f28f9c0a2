#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <sched.h>
#include <sys/socket.h>

#include <fstream>
#include <sstream>

#include "mwbench/adapter.hpp"
#include "mwbench/socket.hpp"

/// What the DDS adapters share: domains, unicast discovery and socket buffers.
namespace mwbench::dds {

/// RTPS gives a domain 250 ports: ten, then two for each participant.
inline constexpr std::size_t participants_per_domain = 120;
/// Above it, a domain's ports would pass 65535.
inline constexpr int highest_domain = 232;
inline constexpr int largest_datagram = 65'500;
inline constexpr int tuned_socket_buffer = 16 << 20;

/// The rows `domain`, `profile`, `socket_buffer` and `dispatch`, after `others`.
inline std::vector<OptionSpec> with_common_options(std::vector<OptionSpec> others) {
  others.push_back({.name = "domain",
                    .kind = OptionKind::integer,
                    .help = "DDS domain; by default one that no other run holds",
                    .max = highest_domain});
  others.push_back({"profile", OptionKind::file, "Your own XML configuration, in place of the preset"});
  others.push_back({.name = "socket_buffer",
                    .kind = OptionKind::bytes,
                    .help = "UDP buffer to ask the kernel for; 16MiB when tuned",
                    .min = 128 << 10,
                    .max = 512 << 20});
  others.push_back(dispatch_option());
  return others;
}

/// The user's profile takes the place of the preset.
inline bool tuned(const Options& options) { return options.tuned() && !options.has("profile"); }

inline std::string profile_text(const Options& options) {
  std::ostringstream text;
  text << std::ifstream(options.text("profile")).rdbuf();
  return text.str();
}

inline std::uint32_t domain_of(const Session& session) {
  return static_cast<std::uint32_t>(session.options.number("domain", session.private_domain));
}

/// A node's part in a trial. In an echo both have a reader and a writer.
enum class Role { publisher, subscriber };

/// Without multicast, a participant announces itself to a range of the domain's places on each
/// host, each a pair of ports. Publishers take the first places and subscribers announce only to those,
/// because a hundred subscribers that also discovered each other would take minutes.
struct Discovery {
  Discovery(const Session& session, Role role) {
    const auto publishers = session.workload.pairs() * session.workload.publishers;
    // The user's domain may hold any number of strangers; a private one, at most a few taken ports.
    const auto all = session.options.has("domain") ? participants_per_domain : session.workload.processes + 4;
    places = std::min(all, participants_per_domain);
    // Streams can differ in their numbers of nodes, so the workload does not tell how many publish.
    const bool to_all = role == Role::publisher || session.workload.streams > 1;
    first_place = to_all ? 0 : publishers;
    peers_range = to_all ? places : publishers;
  }

  /// The participant takes the first free place from here on.
  std::uint32_t first_place;
  std::uint32_t places;
  std::uint32_t peers_range;
};

/// The socket buffer to ask for, or 0 to leave that to the library or the profile.
inline int wanted_socket_buffer(const Options& options) {
  return static_cast<int>(options.number("socket_buffer", tuned(options) ? tuned_socket_buffer : 0));
}

/// The kernel silently caps a request at net.core.rmem_max (SO_RCVBUF) or wmem_max (SO_SNDBUF).
inline int granted_socket_buffer(int direction, int wanted) {
  const Descriptor probe(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a UDP socket"));
  if (wanted == 0) return socket_option(probe.get(), SOL_SOCKET, direction);
  set_socket_option(probe.get(), SOL_SOCKET, direction, wanted);
  // Linux reports twice what it granted.
  return socket_option(probe.get(), SOL_SOCKET, direction) / 2;
}

inline bool has_interface(const std::string& address) {
  ifaddrs* first = nullptr;
  checked(getifaddrs(&first), "list the network interfaces");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const auto* own = reinterpret_cast<const sockaddr_in*>(entry->ifa_addr);
    if (own != nullptr && own->sin_family == AF_INET && own->sin_addr.s_addr == inet_addr(address.c_str()))
      return true;
  }
  return false;
}

/// Both libraries pick an interface by its address. Given another, Fast-DDS would carry on with none.
inline void require_interface(const std::string& address) {
  if (has_interface(address)) return;
  throw Failure(
      fmt::format("DDS needs an address that `ip address` lists on its host, and {} is none", address));
}

inline std::string describe_network(const Network& network, bool from_profile) {
  if (from_profile) return "as in the profile";
  return network.peers == Network().peers ? "loopback, no multicast" : "named addresses, no multicast";
}

/// How long a write may block, where that must be brief. A listener runs on the thread that reads
/// acknowledgements, so a reply that waits for one there waits in vain.
inline std::optional<Duration> brief_blocking_time(const Options& options, const Topic& topic) {
  if (options.listener() && topic.carries_replies()) return 100us;
  return std::nullopt;
}

/// Repeats a write that timed out, and so sent nothing. How long one attempt blocks is fixed when
/// the writer is made, and Fast-DDS 2.9 often gives up long before.
template <typename Write>
bool write_within(Duration patience, Write try_write) {
  if (try_write()) return true;
  for (const auto deadline = Clock::now() + patience; Clock::now() < deadline;) {
    sched_yield();
    if (try_write()) return true;
  }
  return false;
}

inline Traits common_traits(const Options& options, const Workload& workload) {
  Traits traits{.guarantee = workload.delivery, .crosses_threads = !options.listener()};
  // The preset asks for more, but gains little beyond this.
  traits.receive_buffer = options.number("socket_buffer", tuned(options) ? 4 << 20 : 0);
  if (workload.processes > participants_per_domain) {
    traits.unsupported = fmt::format("a DDS domain has ports for {} processes on one host, and this needs {}",
                                     participants_per_domain, workload.processes);
  }
  return traits;
}

inline constexpr Abilities abilities{.fan_in = true, .streams = true, .several_hosts = true};

/// Makes its participant with the first endpoint, which tells the node's role.
template <typename Participant, typename Reader, typename Writer>
class TransportOf final : public Transport {
 public:
  explicit TransportOf(Session session) : session_(std::move(session)) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    const auto role = topic.carries_replies() ? Role::publisher : Role::subscriber;
    return std::make_unique<Reader>(participant(role), topic, session_);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& /*addresses*/) override {
    const auto role = topic.carries_replies() ? Role::subscriber : Role::publisher;
    return std::make_unique<Writer>(participant(role).make_writer(topic));
  }

  Properties describe() const override { return participant_ ? participant_->describe() : Properties(); }

 private:
  Participant& participant(Role role) {
    if (!participant_) participant_.emplace(session_, role);
    return *participant_;
  }

  Session session_;
  std::optional<Participant> participant_;
};

}  // namespace mwbench::dds
