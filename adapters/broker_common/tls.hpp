#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>

#include "mwbench/address.hpp"

namespace mwbench {

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

TlsContext make_tls_context();

/// Throws a UsageError if the address names a certificate or key that cannot be used.
void check_tls_files(const BrokerAddress& address);

/// Makes `context` trust, present and verify what the address asks for.
void configure_tls(SSL_CTX* context, const BrokerAddress& address);

/// Takes the first of this thread's OpenSSL errors, and drops the rest. Empty if there is none.
std::string take_tls_error();

}  // namespace mwbench
