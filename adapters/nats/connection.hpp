#pragma once

#include <nats/nats.h>

#include <memory>
#include <string>

#include "mwbench/address.hpp"
#include "mwbench/transport.hpp"

namespace mwbench::nats {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};
using Message = std::unique_ptr<natsMsg, Destroyer<natsMsg_Destroy>>;
using Subscription = std::unique_ptr<natsSubscription, Destroyer<natsSubscription_Destroy>>;

inline Bytes payload_of(const Message& message) {
  return {reinterpret_cast<const std::byte*>(natsMsg_GetData(message.get())),
          static_cast<std::size_t>(natsMsg_GetDataLength(message.get()))};
}

BrokerAddress address_from(const Options& options);

struct ConnectionSettings {
  BrokerAddress address;
  bool tuned = true;
  /// Each publish call writes to the socket. Otherwise a thread does, about a millisecond later.
  bool send_asap = true;
};

/// A connection that never reconnects, and whose failures name their cause. Any thread may use it.
class Connection {
 public:
  explicit Connection(ConnectionSettings settings);

  /// Returns once the server has it. Without a handler, read it with `next`. Unless `lossless`, the
  /// library drops what exceeds its pending limits.
  Subscription subscribe(const std::string& subject, bool lossless, natsMsgHandler handler = nullptr,
                         void* closure = nullptr);
  /// Null if nothing came within `patience`.
  Message next(const Subscription& subscription, Duration patience);

  void publish(const char* subject, Bytes payload, const char* reply_subject = nullptr);
  /// Whether the server confirmed, within `patience`, that it has all that was published.
  bool flush(Duration patience);

  /// Why the connection ended, or what the server did not permit. Empty if all is well.
  std::string fault() const;
  std::size_t max_payload() const;
  Properties describe() const;

 private:
  void check(natsStatus status, const char* action) const;
  void check_for_fault() const;

  ConnectionSettings settings_;
  std::string server_version_;
  std::unique_ptr<natsConnection, Destroyer<natsConnection_Destroy>> connection_;
};

}  // namespace mwbench::nats
