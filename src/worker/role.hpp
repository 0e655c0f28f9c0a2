#pragma once

#include <memory>

#include "mwbench/transport.hpp"
#include "worker/node.hpp"

namespace mwbench {

/// What a worker does for one stream in each phase: publish or subscribe.
class Role {
 public:
  virtual ~Role() = default;

  /// Opens the subscribers and returns their addresses.
  virtual std::vector<std::string> bind(Transport& transport) = 0;
  /// Opens the publisher.
  virtual void connect(Transport& transport, const std::vector<std::string>& addresses) = 0;
  /// Probes, warms up, measures and drains. The lead publisher keeps any accounts.
  virtual void run(Accountant* accountant) = 0;
  /// Comes before any publisher is closed, which a subscriber would take for a broken connection.
  virtual void close_subscribers() = 0;
};

/// These fault in the logs.
std::unique_ptr<Role> make_publisher_role(Node& node);
std::unique_ptr<Role> make_subscriber_role(Node& node);

Topic data_topic(const Job& job);
Topic reply_topic(const Job& job, std::size_t subscriber);

}  // namespace mwbench
