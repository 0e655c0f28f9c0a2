#include "tls.hpp"

#include <openssl/err.h>

#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

void load_files(SSL_CTX* context, const BrokerAddress& address) {
  const auto require = [](int result, const std::string& file, const char* content) {
    if (result != 1) throw UsageError("\"" + file + "\" must hold " + content + ": " + take_tls_error());
  };
  ERR_clear_error();
  if (!address.ca_file.empty()) {
    require(SSL_CTX_load_verify_locations(context, address.ca_file.c_str(), nullptr), address.ca_file,
            "certificates in PEM form");
  }
  if (address.cert_file.empty()) return;
  // OpenSSL would otherwise ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  require(SSL_CTX_use_certificate_chain_file(context, address.cert_file.c_str()), address.cert_file,
          "a certificate in PEM form");
  require(SSL_CTX_use_PrivateKey_file(context, address.key_file.c_str(), SSL_FILETYPE_PEM) == 1
              ? SSL_CTX_check_private_key(context)
              : 0,
          address.key_file, "the private key of cert_file, in PEM form and with no passphrase");
}

}  // namespace

TlsContext make_tls_context() {
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) throw Failure("cannot start OpenSSL: " + take_tls_error());
  return context;
}

void check_tls_files(const BrokerAddress& address) {
  if (address.tls) load_files(make_tls_context().get(), address);
}

void configure_tls(SSL_CTX* context, const BrokerAddress& address) {
  load_files(context, address);
  if (!address.verify) return;
  if (address.ca_file.empty()) SSL_CTX_set_default_verify_paths(context);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  auto* expected = SSL_CTX_get0_param(context);
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, address.host.c_str()) != 1 &&
      X509_VERIFY_PARAM_set1_host(expected, address.host.data(), address.host.size()) != 1) {
    throw Failure("cannot verify the host name " + address.host);
  }
}

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason == nullptr ? "" : reason;
}

}  // namespace mwbench
