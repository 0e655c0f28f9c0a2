#include "participant.hpp"

#include <dds/ddsrt/log.h>

#include <algorithm>

#include "../dds_common/library_log.hpp"
#include "configuration.hpp"
#include "mwbench/stream_settings.hpp"

namespace mwbench::cyclone {
namespace {

/// Bounds one attempt to write; the publisher repeats it for as long as its caller has patience.
constexpr Duration max_blocking_time = 10ms;

/// Cyclone acknowledges a message once it is stored, so only a limit makes a slow reader slow the writer.
std::int32_t reader_max_samples(const Session& session, const Topic& topic) {
  // A full reader stops the thread that reads acknowledgements, for which any stream's echo may be waiting.
  if (!dds::tuned(session.options) || session.workload.echo) return DDS_LENGTH_UNLIMITED;
  constexpr std::size_t backlog = 64 << 20;
  return static_cast<std::int32_t>(std::clamp<std::size_t>(backlog / topic.workload.max_size, 4, 65536));
}

}  // namespace

void fail_to(std::string_view action, dds_return_t code) {
  throw Failure(fmt::format("Cyclone DDS cannot {} ({}){}", action, dds_strretcode(code),
                            dds::library_log().take_cause()));
}

Participant::Participant(const Session& session, dds::Role role) : session_(session) {
  dds_set_log_sink(
      [](void*, const dds_log_data_t* entry) { dds::library_log().add({entry->message, entry->size}); },
      nullptr);
  auto configuration = configure(session, role);

  // Participants that shared an instance would bypass the network. A second one in this process
  // takes another local number, and ExternalDomainId puts it in the same domain on the wire.
  auto local_id = dds::domain_of(session);
  dds_entity_t domain = 0;
  while ((domain = dds_create_domain(local_id, configuration.xml.c_str())) ==
         DDS_RETCODE_PRECONDITION_NOT_MET)
    ++local_id;
  domain_.emplace(must(domain, "join the domain"));
  participant_ = must(dds_create_participant(local_id, nullptr, nullptr), "create a participant");

  description_ = std::move(configuration.description);
  description_["history"] = "keep-all";
}

Participant::Qos Participant::endpoint_qos(const Topic& topic) {
  const bool reliable = topic.workload.delivery == Delivery::reliable;
  const auto limit = reader_max_samples(session_, topic);
  describe_stream(description_, topic,
                  {{"reliability", reliable ? "reliable" : "best-effort"},
                   {"reader_max_samples", limit < 0 ? "unlimited" : std::to_string(limit)}});
  Qos qos(dds_create_qos(), dds_delete_qos);
  dds_qset_reliability(qos.get(), reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT,
                       dds::brief_blocking_time(session_.options, topic).value_or(max_blocking_time).count());
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_ALL, 0);
  return qos;
}

dds_entity_t Participant::make_topic(const Topic& topic) const {
  return must(dds_create_topic(participant_, &mwbench_Sample_desc, topic.name.c_str(), nullptr, nullptr),
              "create a topic");
}

Entity Participant::make_reader(const Topic& topic) {
  const auto qos = endpoint_qos(topic);
  dds_qset_resource_limits(qos.get(), reader_max_samples(session_, topic), DDS_LENGTH_UNLIMITED,
                           DDS_LENGTH_UNLIMITED);
  return Entity(
      must(dds_create_reader(participant_, make_topic(topic), qos.get(), nullptr), "create a reader"));
}

Entity Participant::make_writer(const Topic& topic) {
  return Entity(must(dds_create_writer(participant_, make_topic(topic), endpoint_qos(topic).get(), nullptr),
                     "create a writer"));
}

Entity Participant::make_waitset(const Entity& reader) const {
  Entity waitset(must(dds_create_waitset(participant_), "create a waitset"));
  must(dds_set_status_mask(reader.get(), DDS_DATA_AVAILABLE_STATUS), "watch a reader");
  must(dds_waitset_attach(waitset.get(), reader.get(), 0), "watch a reader");
  return waitset;
}

}  // namespace mwbench::cyclone
