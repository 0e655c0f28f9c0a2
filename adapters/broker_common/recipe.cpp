#include "recipe.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <sys/socket.h>

#include "mwbench/socket.hpp"
#include "tls.hpp"

namespace mwbench {

std::string url_authority(const BrokerHost& host, std::uint16_t port) {
  const auto login = host.login();
  return fmt::format("{}{}:{}", login ? login->user + ":" + login->password + "@" : "", host.address(), port);
}

std::uint16_t free_loopback_port(BrokerHost& host) {
  return host.address() == "127.0.0.1" ? host.free_port() : local_port(bind_loopback(SOCK_STREAM).get());
}

std::string logged_version(const BrokerHost& host, std::string_view marker) {
  const auto log = host.log();
  const auto start = log.find_first_of("0123456789", log.find(marker));
  if (start == std::string::npos) return "of unknown version";
  return log.substr(start, log.find_first_of(" \t\r\n", start) - start);
}

std::string digest(const char* algorithm, std::string_view text) {
  std::string hash(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  if (EVP_Digest(text.data(), text.size(), reinterpret_cast<unsigned char*>(hash.data()), &size,
                 EVP_get_digestbyname(algorithm), nullptr) != 1) {
    throw Failure(fmt::format("cannot hash the broker's password with {}: {}", algorithm, take_tls_error()));
  }
  return hash.substr(0, size);
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

}  // namespace mwbench
