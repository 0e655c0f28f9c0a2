#include "host/domain_lease.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <fstream>
#include <random>
#include <set>

#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

// RTPS gives each domain 250 ports, and each participant two of them from the tenth.
constexpr int first_port = 7400;
constexpr int ports_per_domain = 250;
/// Above it the ports are ephemeral ones.
constexpr int last_domain = 100;

std::set<int> domains_in_use() {
  std::set<int> domains;
  if (const char* ros_domain = std::getenv("ROS_DOMAIN_ID")) domains.insert(std::atoi(ros_domain));
  for (const char* file : {"/proc/net/udp", "/proc/net/udp6"}) {
    std::ifstream sockets(file);
    for (std::string line; std::getline(sockets, line);) {
      unsigned port = 0;
      if (std::sscanf(line.c_str(), "%*d: %*[0-9A-F]:%X", &port) == 1) {
        domains.insert((static_cast<int>(port) - first_port) / ports_per_domain);
      }
    }
  }
  return domains;
}

}  // namespace

DomainLease::DomainLease(std::size_t participants, std::optional<int> wanted) {
  const int span = 1 + (10 + 2 * static_cast<int>(participants)) / ports_per_domain;
  const auto in_use = domains_in_use();
  const int offset = static_cast<int>(std::random_device()() % last_domain);
  for (int attempt = 0; attempt < (wanted ? 1 : last_domain) && !domain_; ++attempt) {
    const int first = wanted.value_or(1 + (offset + attempt) % last_domain);
    int next = first;
    while (next < first + span && next <= last_domain && !in_use.contains(next) && try_to_claim(next)) ++next;
    if (next == first + span) {
      domain_ = first;
    } else {
      locks_.clear();
    }
  }
}

bool DomainLease::try_to_claim(int domain) {
  const auto& lock =
      locks_.emplace_back(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
  // The leading zero byte makes the name abstract: it has no file.
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(&address.sun_path[1], "mwbench-domain-{}", domain);
  return bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace mwbench
