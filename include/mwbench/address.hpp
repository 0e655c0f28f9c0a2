#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mwbench/options.hpp"

namespace mwbench {

struct UrlScheme {
  std::string name;
  std::uint16_t default_port = 0;
  bool tls = false;
};

/// Where a broker is and how to log in: the `url` option and its companions, taken apart.
struct BrokerAddress {
  std::string scheme;
  /// An IPv6 address has no brackets.
  std::string host;
  std::uint16_t port = 0;
  /// Decoded, without the first slash.
  std::string path;
  std::string user;
  /// Give it to the library on its own, never inside a URL, which libraries print.
  std::string password;

  bool tls = false;
  bool verify = true;
  /// Empty for the system's trusted certificates.
  std::string ca_file;
  std::string cert_file;
  std::string key_file;

  /// "host:port", for messages and for libraries that take a URL.
  std::string endpoint() const;
};

/// The rows `url`, `user`, `password_env`, `ca_file`, `cert_file`, `key_file` and `tls_verify`,
/// followed by `others`.
std::vector<OptionSpec> with_address_options(const std::string& example_url, std::vector<OptionSpec> others);

/// Throws a UsageError for an address that cannot work. Call it from `assess` too, so that a bad one
/// is refused before anything starts. Without `url` it returns an empty host.
BrokerAddress broker_address(const Options& options, const std::vector<UrlScheme>& schemes);

}  // namespace mwbench
