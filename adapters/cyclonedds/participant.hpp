#pragma once

#include <dds/dds.h>
#include <sample.h>

#include <memory>
#include <string_view>
#include <utility>

#include "../dds_common/dds.hpp"

namespace mwbench::cyclone {

[[noreturn]] void fail_to(std::string_view action, dds_return_t code);

/// Passes a handle or count through, or throws for an error code.
inline dds_return_t must(dds_return_t result, std::string_view action) {
  if (result < 0) fail_to(action, result);
  return result;
}

/// Owns an entity, and with it all that were made from it.
class Entity {
 public:
  explicit Entity(dds_entity_t handle) : handle_(handle) {}
  Entity(Entity&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  ~Entity() {
    if (handle_ > 0) dds_delete(handle_);
  }
  dds_entity_t get() const { return handle_; }

 private:
  dds_entity_t handle_;
};

/// A sample that points at `bytes`, for writing.
inline mwbench_Sample sample_of(Bytes bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return {{size, size, reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data())), false}};
}

/// A participant in an instance of the domain that is its alone, with its own sockets and threads.
class Participant {
 public:
  Participant(const Session& session, dds::Role role);

  Entity make_reader(const Topic& topic);
  Entity make_writer(const Topic& topic);
  /// One that wakes when `reader` gets a message.
  Entity make_waitset(const Entity& reader) const;
  Properties describe() const { return description_; }

 private:
  using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;
  /// Also describes it.
  Qos endpoint_qos(const Topic& topic);
  dds_entity_t make_topic(const Topic& topic) const;

  Session session_;
  Properties description_;
  std::optional<Entity> domain_;
  dds_entity_t participant_ = 0;
};

}  // namespace mwbench::cyclone
