#pragma once

#include "runner/seating.hpp"

// What a deployment's workers are told.

namespace mwbench {

/// The undelivered messages at which a publisher stops, without `max_backlog`, on a host with `memory`.
std::uint64_t default_backlog(const Settings& settings, std::uint64_t size, std::uint64_t memory);

/// One for each stream, with all that does not depend on the worker or its host.
Jobs jobs_for(const Deployment& deployment, const Seating& seating, const Hosts& hosts);

Start start_order(const Deployment& deployment, const Seating& seating, const Hosts& hosts, std::size_t host,
                  Session session);

/// Where a worker publishes to, from what all replied once their subscribers were open.
Addresses addresses_for(const Seat& seat, const Deployment& deployment, const Seating& seating,
                        const std::vector<Reply>& bound);

}  // namespace mwbench
