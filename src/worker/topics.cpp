#include <fmt/format.h>

#include "worker/role.hpp"

namespace mwbench {
namespace {

Topic topic_for(const Job& job, std::string purpose) {
  if (job.settings.streams > 1) purpose += fmt::format("_{}", job.stream);
  return {.name = fmt::format("mwbench_{:016x}_{}", job.nonce, purpose),
          .purpose = purpose,
          .stream = job.stream,
          .workload = job.workload};
}

}  // namespace

Topic data_topic(const Job& job) {
  auto topic = topic_for(job, fmt::format("data_{}", job.seat.pair));
  topic.subscribers = job.settings.subscribers;
  topic.publishers = job.settings.publishers;
  topic.publisher = job.seat.subscribes ? 0 : job.seat.index;
  return topic;
}

Topic reply_topic(const Job& job, std::size_t subscriber) {
  return topic_for(job, fmt::format("reply_{}_{}", job.seat.pair, subscriber));
}

}  // namespace mwbench
