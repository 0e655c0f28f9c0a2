#pragma once

#include "host/orders.hpp"

namespace mwbench {

/// Called while an answer is long in coming. It can throw to give up.
using Meanwhile = std::function<void()>;

/// A launched host that no longer answers.
struct HostLost : Failure {
  using Failure::Failure;
};

/// Where processes run: this host, or one behind a launcher.
class Host {
 public:
  virtual ~Host() = default;

  /// Throws a Failure if the order cannot be carried out.
  template <typename OneOrder>
  typename OneOrder::Answer ask(OneOrder order, const Meanwhile& meanwhile = [] {}) {
    return std::get<typename OneOrder::Answer>(carry_out(std::move(order), meanwhile));
  }

  virtual Answer carry_out(const Order& order, const Meanwhile& meanwhile) = 0;
  /// False once it has been lost.
  virtual bool reachable() const { return true; }
};

}  // namespace mwbench
