#include <fmt/format.h>

#include "worker/role.hpp"

namespace mwbench {
namespace {

Topic topic_for(const Job& job, const std::string& purpose, std::size_t subscribers) {
  return {fmt::format("mwbench_{:016x}_{}", job.nonce, purpose),
          purpose,
          subscribers,
          1,
          0,
          0,
          job.session.workload};
}

}  // namespace

Topic data_topic(const Job& job) {
  return topic_for(job, fmt::format("data_{}", job.pair), job.settings.subscribers);
}

Topic reply_topic(const Job& job, std::size_t subscriber) {
  return topic_for(job, fmt::format("reply_{}_{}", job.pair, subscriber), 1);
}

}  // namespace mwbench
