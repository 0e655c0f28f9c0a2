#pragma once

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <functional>
#include <memory>
#include <optional>

#include "../dds_common/dds.hpp"
#include "sample.hpp"
#include "settings.hpp"
#include "shm_files.hpp"

namespace mwbench::fast_dds {

/// Each entity is deleted through the one that made it.
template <typename Entity>
using Owned = std::unique_ptr<Entity, std::function<void(Entity*)>>;

inline Time to_time(Duration time) {
  return {static_cast<std::int32_t>(time / 1s), static_cast<std::uint32_t>((time % 1s).count())};
}

/// A domain participant, and the QoS of its endpoints, as the session and each topic ask for them. It must
/// outlive its readers and writers.
class Participant {
 public:
  Participant(const Session& session, dds::Role role);

  Owned<api::DataReader> make_reader(const Topic& topic);
  Owned<api::DataWriter> make_writer(const Topic& topic);
  Properties describe() const { return description_; }

 private:
  api::DomainParticipantQos participant_qos(dds::Role role);
  void join_domain(const api::DomainParticipantQos& qos);
  struct EndpointQos {
    api::DataWriterQos writer;
    api::DataReaderQos reader;
  };
  /// Also describes it.
  EndpointQos endpoint_qos(const Topic& topic);
  void describe_endpoints(const Topic& topic, EndpointQos& qos);
  std::string type_of(const Topic& topic);
  api::Topic* library_topic(const Topic& topic);

  Session session_;
  Settings settings_;
  Properties description_;
  std::optional<ShmClaim> claim_;
  Owned<api::DomainParticipant> participant_;
  api::Publisher* publisher_ = nullptr;
  api::Subscriber* subscriber_ = nullptr;
};

}  // namespace mwbench::fast_dds
