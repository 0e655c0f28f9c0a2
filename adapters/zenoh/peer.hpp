#pragma once

#include <zenoh.h>

#include <set>
#include <string>
#include <string_view>

#include "mwbench/options.hpp"

namespace mwbench::zen {

/// Throws a Failure that reads "cannot ACTION: " and Zenoh's reason, unless `result` is success.
void must(z_result_t result, std::string_view action);

/// Owns one of Zenoh's z_owned_ types, which starts empty.
template <typename Handle>
class Owned {
 public:
  Owned() { z_internal_null(&handle_); }
  Owned(const Owned&) = delete;
  ~Owned() { reset(); }

  void reset() { z_drop(z_move(handle_)); }
  /// For the call that fills it.
  Handle* fresh() {
    reset();
    return &handle_;
  }
  auto loan() const { return z_loan(handle_); }
  Handle& operator*() { return handle_; }

 private:
  Handle handle_;
};

/// Each is "HOST:PORT", for TCP.
struct Endpoints {
  std::set<std::string> listen{};
  std::set<std::string> connect{};
};

/// A session that is connected once it exists, and uses no address but those given.
class Peer {
 public:
  Peer(const Properties& settings, const Endpoints& endpoints);

  void declare(Owned<z_owned_subscriber_t>& subscriber, const std::string& key,
               z_owned_closure_sample_t callback) const;
  void declare(Owned<z_owned_publisher_t>& publisher, const std::string& key,
               z_publisher_options_t options) const;

 private:
  Owned<z_owned_session_t> session_;
};

}  // namespace mwbench::zen
