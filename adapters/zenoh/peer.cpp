#include "peer.hpp"

#include <fmt/format.h>

#include "mwbench/errors.hpp"

namespace mwbench::zen {
namespace {

std::string locators(const std::set<std::string>& addresses) {
  return addresses.empty() ? "[]" : fmt::format("[\"tcp/{}\"]", fmt::join(addresses, "\", \"tcp/"));
}

z_view_keyexpr_t view_of(const std::string& key) {
  z_view_keyexpr_t view;
  must(z_view_keyexpr_from_str(&view, key.c_str()), "use the key " + key);
  return view;
}

}  // namespace

void must(z_result_t result, std::string_view action) {
  if (result == Z_OK) return;
  std::string reason = fmt::format("error {}", static_cast<int>(result));
#ifdef Z_FEATURE_UNSTABLE_API
  z_view_string_t last;
  zc_get_last_error(&last);
  if (!z_view_string_is_empty(&last)) reason.assign(z_string_data(z_loan(last)), z_string_len(z_loan(last)));
#endif
  throw Failure(fmt::format("cannot {}: {}", action, reason));
}

Peer::Peer(const Properties& settings, const Endpoints& endpoints) {
  zc_init_log_from_env_or("error");
  auto all = settings;
  all["listen/endpoints"] = locators(endpoints.listen);
  all["connect/endpoints"] = locators(endpoints.connect);
  Owned<z_owned_config_t> config;
  must(z_config_default(config.fresh()), "make a Zenoh configuration");
  for (const auto& [key, value] : all) {
    must(zc_config_insert_json5(z_loan_mut(*config), key.c_str(), value.c_str()), "set Zenoh's " + key);
  }
  must(z_open(session_.fresh(), z_move(*config), nullptr), "open a Zenoh session");
}

void Peer::declare(Owned<z_owned_subscriber_t>& subscriber, const std::string& key,
                   z_owned_closure_sample_t callback) const {
  const auto view = view_of(key);
  must(z_declare_subscriber(session_.loan(), subscriber.fresh(), z_loan(view), z_move(callback), nullptr),
       "declare a subscriber");
}

void Peer::declare(Owned<z_owned_publisher_t>& publisher, const std::string& key,
                   z_publisher_options_t options) const {
  const auto view = view_of(key);
  must(z_declare_publisher(session_.loan(), publisher.fresh(), z_loan(view), &options),
       "declare a publisher");
}

}  // namespace mwbench::zen
