#pragma once

// Everything that differs between Fast-DDS 2.5 to 2.14 and 3.x.

#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/qos/DataWriterQos.hpp>
#include <fastdds/dds/subscriber/qos/DataReaderQos.hpp>
#include <fastdds/dds/topic/TopicDataType.hpp>

#if MWBENCH_FASTDDS_MAJOR >= 3
#include <fastdds/LibrarySettings.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>
#include <fastdds/rtps/transport/shared_mem/SharedMemTransportDescriptor.hpp>
#include <fastdds/utils/IPLocator.hpp>
#else
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastdds/rtps/transport/shared_mem/SharedMemTransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>
#include <fastrtps/xmlparser/XMLProfileManager.h>
#endif

namespace mwbench::fast_dds {

namespace api = eprosima::fastdds::dds;
namespace net = eprosima::fastdds::rtps;

#if MWBENCH_FASTDDS_MAJOR >= 3

namespace rtps = eprosima::fastdds::rtps;
/// Where RETCODE_OK and the rest are.
namespace codes = api;
using Time = api::Duration_t;

inline int number_of(api::ReturnCode_t code) { return code; }
inline Time& heartbeat_period(api::DataWriterQos& qos) {
  return qos.reliable_writer_qos().times.heartbeat_period;
}
inline Time& nack_response_delay(api::DataWriterQos& qos) {
  return qos.reliable_writer_qos().times.nack_response_delay;
}
inline Time& heartbeat_response_delay(api::DataReaderQos& qos) {
  return qos.reliable_reader_qos().times.heartbeat_response_delay;
}

inline void disable_intraprocess_delivery() {
  eprosima::fastdds::LibrarySettings settings;
  settings.intraprocess_delivery = eprosima::fastdds::INTRAPROCESS_OFF;
  api::DomainParticipantFactory::get_instance()->set_library_settings(settings);
}

/// A keyless type whose work is done by the static functions of `Codec`.
template <typename Codec>
class TypeOf : public api::TopicDataType {
 public:
  TypeOf(const char* name, std::uint32_t size) {
    set_name(name);
    max_serialized_type_size = size;
  }
  bool serialize(const void* sample, rtps::SerializedPayload_t& payload,
                 api::DataRepresentationId_t) override {
    return Codec::encode(sample, payload);
  }
  bool deserialize(rtps::SerializedPayload_t& payload, void* sample) override {
    return Codec::decode(payload, sample);
  }
  std::uint32_t calculate_serialized_size(const void* sample, api::DataRepresentationId_t) override {
    return Codec::encoded_size(sample);
  }
  void* create_data() override { return Codec::create(); }
  void delete_data(void* sample) override { Codec::destroy(sample); }
  bool compute_key(rtps::SerializedPayload_t&, rtps::InstanceHandle_t&, bool) override { return false; }
  bool compute_key(const void*, rtps::InstanceHandle_t&, bool) override { return false; }
};

#else

namespace rtps = eprosima::fastrtps::rtps;
using codes = eprosima::fastrtps::types::ReturnCode_t;
using Time = eprosima::fastrtps::Duration_t;

inline int number_of(codes code) { return static_cast<int>(code()); }
inline Time& heartbeat_period(api::DataWriterQos& qos) {
  return qos.reliable_writer_qos().times.heartbeatPeriod;
}
inline Time& nack_response_delay(api::DataWriterQos& qos) {
  return qos.reliable_writer_qos().times.nackResponseDelay;
}
inline Time& heartbeat_response_delay(api::DataReaderQos& qos) {
  return qos.reliable_reader_qos().times.heartbeatResponseDelay;
}

inline void disable_intraprocess_delivery() {
  eprosima::fastrtps::LibrarySettingsAttributes settings;
  settings.intraprocess_delivery = eprosima::fastrtps::INTRAPROCESS_OFF;
  eprosima::fastrtps::xmlparser::XMLProfileManager::library_settings(settings);
}

template <typename Codec>
class TypeOf : public api::TopicDataType {
 public:
  TypeOf(const char* name, std::uint32_t size) {
    setName(name);
    m_typeSize = size;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void* sample, rtps::SerializedPayload_t* payload) override {
    return Codec::encode(sample, *payload);
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* sample) override {
    return Codec::decode(*payload, sample);
  }
  std::function<std::uint32_t()> getSerializedSizeProvider(void* sample) override {
    return [sample] { return Codec::encoded_size(sample); };
  }
  void* createData() override { return Codec::create(); }
  void deleteData(void* sample) override { Codec::destroy(sample); }
  bool getKey(void*, rtps::InstanceHandle_t*, bool) override { return false; }
};

#endif

}  // namespace mwbench::fast_dds
