#pragma once

#include <map>
#include <memory>
#include <string>

#include "mwbench/transport.hpp"

namespace mwbench {

/// For an adapter that gives each endpoint of a stream a connection of its own. Further streams use
/// those same connections: the first subscriber of each shares one, the second another, and so on.
class ConnectionNames {
 public:
  std::string for_subscriber(const Topic& topic) {
    return "in " + std::to_string(subscribers_[topic.stream]++);
  }
  std::string for_publisher(const Topic& topic) {
    return "out " + std::to_string(publishers_[topic.stream]++);
  }

 private:
  std::map<std::size_t, int> subscribers_;
  std::map<std::size_t, int> publishers_;
};

/// Finds connections by name. Each closes with the last endpoint that uses it.
template <typename Connection>
class ConnectionPool {
 public:
  template <typename Open>
  std::shared_ptr<Connection> get(const std::string& name, Open open) {
    auto connection = connections_[name].lock();
    if (!connection) connections_[name] = connection = open();
    return connection;
  }

 private:
  std::map<std::string, std::weak_ptr<Connection>> connections_;
};

}  // namespace mwbench
