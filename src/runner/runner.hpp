#pragma once

#include "runner/deployment_run.hpp"

namespace mwbench {

/// What a result's `environment` says: the host, and what this user may ask of it.
Fields describe_environment();

/// Runs deployments one after another, and saves their trials in a result folder.
class Runner {
 public:
  Runner(ResultFolder& folder, Topology topology, bool strict, const Registry& registry);

  /// Adds a trial for each step. Throws a Failure only if results cannot be written.
  void run(const Deployment& deployment, const ShowActivity& show);

 private:
  void measure(const Deployment& deployment, const ShowActivity& show);

  ResultFolder& folder_;
  Topology topology_;
  bool strict_;
  BrokerPool brokers_;
  TimePoint next_save_;
};

}  // namespace mwbench
