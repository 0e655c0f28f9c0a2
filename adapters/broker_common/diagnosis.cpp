#include "diagnosis.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <sys/socket.h>

#include "mwbench/socket.hpp"
#include "tls.hpp"

namespace mwbench {
namespace {

void limit_reads(int socket, Duration patience) {
  const timeval limit{patience / 1s, patience % 1s / 1us};
  checked(setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit), "set a socket's time limit");
}

std::string certificate_fault(long verdict, const BrokerAddress& address) {
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    return "its certificate is not for the host name " + address.host + "; put one that it lists in url";
  }
  const bool dated = verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID;
  return fmt::format("its certificate is not trusted ({}){}", X509_verify_cert_error_string(verdict),
                     dated ? "" : "; give the CA that signed it as ca_file=");
}

/// Empty if TLS works.
std::string tls_fault(int socket, const BrokerAddress& address) {
  const auto context = make_tls_context();
  configure_tls(context.get(), address);
  const std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(context.get()), SSL_free);
  SSL_set_fd(session.get(), socket);
  SSL_set_tlsext_host_name(session.get(), address.host.c_str());
  limit_reads(socket, 2s);
  ERR_clear_error();
  const bool shook_hands = SSL_connect(session.get()) == 1;
  if (const auto verdict = SSL_get_verify_result(session.get()); address.verify && verdict != X509_V_OK) {
    return certificate_fault(verdict, address);
  }
  if (shook_hands) {
    // In TLS 1.3 the verdict on the client's certificate comes after the handshake.
    limit_reads(socket, 300ms);
    char next = 0;
    if (SSL_get_error(session.get(), SSL_peek(session.get(), &next, 1)) == SSL_ERROR_WANT_READ) return {};
  }
  const auto reason = take_tls_error();
  if (shook_hands || reason.find("alert") != std::string::npos) {
    return fmt::format("it ended the TLS session ({}); it may want {} client certificate in cert_file=",
                       reason.empty() ? "no reason given" : reason,
                       address.cert_file.empty() ? "a" : "another");
  }
  return fmt::format("the TLS handshake failed ({}); check that this port uses TLS",
                     reason.empty() ? "no answer" : reason);
}

}  // namespace

void fail_to_connect(const BrokerAddress& address, const std::string& cause) {
  throw Failure("cannot connect to " + address.endpoint() + ": " + cause);
}

void diagnose_tls(int socket, const BrokerAddress& address) {
  if (const auto fault = tls_fault(socket, address); !fault.empty()) fail_to_connect(address, fault);
}

void fail_unanswered(const BrokerAddress& address) {
  fail_to_connect(address, fmt::format("no answer in {} s; check the host, the port and whether it uses TLS",
                                       connect_patience / 1s));
}

void fail_with_diagnosis(const BrokerAddress& address, const std::string& advice) {
  const auto socket = connect_socket(address.host, address.port, SOCK_STREAM);
  if (address.tls) diagnose_tls(socket.get(), address);
  fail_to_connect(address, fmt::format("it broke off the login; {}{}", advice,
                                       address.tls ? "" : ", and whether this port needs TLS"));
}

}  // namespace mwbench
