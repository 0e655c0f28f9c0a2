#pragma once

#include "runner/deployment_run.hpp"

namespace mwbench {

/// Runs deployments one after another, and saves their trials in a result folder.
class Runner {
 public:
  Runner(ResultFolder& folder, Hosts& hosts, bool strict);

  /// Adds a trial for each step of each stream. Throws a Failure only if results cannot be written.
  void run(const Deployment& deployment, const ShowActivity& show);

 private:
  void measure(const Deployment& deployment, const ShowActivity& show);
  void save(const Deployment& deployment, std::size_t stream, const Outcome& outcome,
            const StreamLogs& steps);
  void discard_broker(const Outcome& outcome);

  ResultFolder& folder_;
  Hosts& hosts_;
  bool strict_;
  TimePoint next_save_;
};

}  // namespace mwbench
