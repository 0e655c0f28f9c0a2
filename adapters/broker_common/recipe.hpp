#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mwbench/broker.hpp"

// What the recipes of private brokers have in common.

namespace mwbench {

/// "USER:PASSWORD@ADDRESS:PORT" for a StartedBroker's url, or "ADDRESS:PORT" if there is no login.
std::string url_authority(const BrokerHost& host, std::uint16_t port);

/// For a service that clients do not use, and that therefore stays on 127.0.0.1.
std::uint16_t free_loopback_port(BrokerHost& host);

/// The version that follows `marker` in the broker's log.
std::string logged_version(const BrokerHost& host, std::string_view marker);

/// The raw hash by one of OpenSSL's algorithms, such as "SHA256".
std::string digest(const char* algorithm, std::string_view text);

std::string base64(std::string_view bytes);

/// Stands in for a random one: a password that is itself random, and made for one run, needs none.
inline constexpr std::string_view fixed_salt = "mwbench-salt";

}  // namespace mwbench
