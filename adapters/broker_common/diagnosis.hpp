#pragma once

#include <string>

#include "mwbench/address.hpp"

namespace mwbench {

[[noreturn]] void fail_to_connect(const BrokerAddress& address, const std::string& cause);

/// Tries TLS on a connected socket, and throws a Failure that says why if it does not work.
void diagnose_tls(int socket, const BrokerAddress& address);

/// For a broker that let `connect_patience` pass.
[[noreturn]] void fail_unanswered(const BrokerAddress& address);

/// For a library that failed to connect and does not say why. Repeats the TCP and TLS steps and
/// throws a Failure that names the one that fails, or else gives `advice` on the login.
[[noreturn]] void fail_with_diagnosis(const BrokerAddress& address, const std::string& advice);

}  // namespace mwbench
