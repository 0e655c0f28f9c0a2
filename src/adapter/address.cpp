#include "mwbench/address.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <uriparser/Uri.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

std::string text_of(const UriTextRangeA& range) { return {range.first, range.afterLast}; }

std::string decoded(std::string text) {
  text.resize(static_cast<std::size_t>(uriUnescapeInPlaceA(text.data()) - text.data()));
  return text;
}

const UrlScheme& scheme_named(const std::string& name, const std::vector<UrlScheme>& schemes) {
  std::vector<std::string> known;
  for (const auto& scheme : schemes) {
    if (strcasecmp(scheme.name.c_str(), name.c_str()) == 0) return scheme;
    known.push_back(scheme.name + "://");
  }
  throw UsageError(fmt::format("url must start with {}", fmt::join(known, " or ")));
}

std::uint16_t port_from(const std::string& text) {
  std::uint16_t port = 0;
  std::from_chars(text.data(), text.data() + text.size(), port);
  if (port == 0) throw UsageError("the port in url must be from 1 to 65535");
  return port;
}

// No message here quotes the URL: in one that does not parse, the password could be anywhere.
BrokerAddress parse_url(const std::string& url, const std::vector<UrlScheme>& schemes) {
  UriUriA uri;
  if (uriParseSingleUriA(&uri, url.c_str(), nullptr) != URI_SUCCESS) {
    throw UsageError(fmt::format(
        "url must look like {}://USER:PASSWORD@HOST:PORT, with special characters percent-encoded",
        schemes.front().name));
  }
  const std::unique_ptr<UriUriA, decltype(&uriFreeUriMembersA)> owner(&uri, uriFreeUriMembersA);

  const auto& scheme = scheme_named(text_of(uri.scheme), schemes);
  BrokerAddress address{.scheme = scheme.name, .host = text_of(uri.hostText), .tls = scheme.tls};
  if (address.host.empty()) throw UsageError("url has no host; write it as " + scheme.name + "://HOST:PORT");
  if (uri.query.first != nullptr || uri.fragment.first != nullptr) {
    throw UsageError("url cannot have a part after ? or #; give settings as options of the transport");
  }
  const auto port = text_of(uri.portText);
  address.port = port.empty() ? scheme.default_port : port_from(port);
  for (const auto* segment = uri.pathHead; segment != nullptr; segment = segment->next) {
    if (text_of(segment->text).find('@') != std::string::npos) {
      throw UsageError("url has an @ in its path; in a password, write / as %2F");
    }
    address.path += (segment == uri.pathHead ? "" : "/") + decoded(text_of(segment->text));
  }
  const auto login = text_of(uri.userInfo);
  const auto colon = login.find(':');
  address.user = decoded(login.substr(0, colon));
  if (colon != std::string::npos) address.password = decoded(login.substr(colon + 1));
  return address;
}

}  // namespace

std::string BrokerAddress::endpoint() const {
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

std::vector<OptionSpec> with_address_options(const std::string& example_url, std::vector<OptionSpec> others) {
  others.insert(
      others.begin(),
      {{"url", OptionKind::url,
        "Your own broker, such as " + example_url + "; otherwise a private one starts"},
       {"user", OptionKind::text, "User name, if url has none"},
       {"password_env", OptionKind::text, "Environment variable that holds the password"},
       {"ca_file", OptionKind::file, "Certificates to trust for TLS (PEM); otherwise the system's"},
       {"cert_file", OptionKind::file, "Client certificate for TLS (PEM)"},
       {"key_file", OptionKind::file, "Its private key (PEM), if not in cert_file"},
       {"tls_verify", OptionKind::boolean, "Check the broker's certificate and host name; on unless set"}});
  return others;
}

BrokerAddress broker_address(const Options& options, const std::vector<UrlScheme>& schemes) {
  auto address = options.has("url") ? parse_url(options.text("url"), schemes) : BrokerAddress{};
  for (const std::string name : {"user", "password_env"}) {
    if (options.has(name) && !options.has("url"))
      throw UsageError(name + " is for your own broker; add url=");
  }
  for (const std::string name : {"ca_file", "cert_file", "key_file", "tls_verify"}) {
    if (options.has(name) && !address.tls) {
      const auto secure = std::ranges::find_if(schemes, &UrlScheme::tls);
      throw UsageError(name + " needs a url that uses TLS" +
                       (secure == schemes.end() ? "" : ", such as " + secure->name + "://HOST"));
    }
  }
  if (options.has("key_file") && !options.has("cert_file")) throw UsageError("key_file needs cert_file");

  address.user = options.text("user", address.user);
  if (options.has("password_env")) {
    const char* password = std::getenv(options.text("password_env").c_str());
    // The name is not quoted, in case the user gave the password itself.
    if (password == nullptr) throw UsageError("password_env names a variable that is not set; export it");
    address.password = password;
  }
  if (!address.password.empty() && address.user.empty())
    throw UsageError("a password needs a user; add user=");
  address.verify = options.flag("tls_verify", true);
  address.ca_file = options.text("ca_file");
  address.cert_file = options.text("cert_file");
  address.key_file = options.text("key_file", address.cert_file);
  return address;
}

}  // namespace mwbench
