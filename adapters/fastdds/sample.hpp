#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "mwbench/transport.hpp"
#include "versions.hpp"

namespace mwbench::fast_dds {

/// The IDL `struct Bytes { sequence<octet> data; }`. As in generated code, each side copies once.
struct Sample {
  Bytes bytes;
  /// What `bytes` points into after a take.
  std::vector<std::byte> storage{};
};

struct SampleCodec {
  struct Header {
    /// Plain CDR in this host's byte order.
    std::array<std::uint8_t, 4> encapsulation{0, std::endian::native == std::endian::little ? 1 : 0, 0, 0};
    std::uint32_t length = 0;
  };

  /// Payloads are padded to four bytes on the wire, and a bounded reader refuses any above its bound.
  static std::uint32_t padded_size(std::size_t size) {
    return static_cast<std::uint32_t>(sizeof(Header) + (size + 3) / 4 * 4);
  }

  static std::uint32_t encoded_size(const void* sample) {
    return padded_size(static_cast<const Sample*>(sample)->bytes.size());
  }

  static bool encode(const void* sample, rtps::SerializedPayload_t& payload) {
    const auto bytes = static_cast<const Sample*>(sample)->bytes;
    const Header header{.length = static_cast<std::uint32_t>(bytes.size())};
    if (sizeof header + bytes.size() > payload.max_size) return false;
    std::memcpy(payload.data, &header, sizeof header);
    std::memcpy(payload.data + sizeof header, bytes.data(), bytes.size());
    payload.encapsulation = header.encapsulation[1];
    payload.length = sizeof header + header.length;
    return true;
  }

  static bool decode(const rtps::SerializedPayload_t& payload, void* destination) {
    Header header;
    if (payload.length < sizeof header) return false;
    std::memcpy(&header, payload.data, sizeof header);
    // A damaged length yields a message of the wrong size, which the harness counts as corrupt.
    const auto size = std::min<std::size_t>(header.length, payload.length - sizeof header);
    auto& sample = *static_cast<Sample*>(destination);
    if (sample.storage.size() < size) sample.storage.resize(size);
    std::memcpy(sample.storage.data(), payload.data + sizeof header, size);
    sample.bytes = {sample.storage.data(), size};
    return true;
  }

  static void* create() { return new Sample; }
  static void destroy(void* sample) { delete static_cast<Sample*>(sample); }
};

class SampleType final : public TypeOf<SampleCodec> {
 public:
  SampleType(const std::string& name, std::size_t max_size, bool bounded)
      : TypeOf(name.c_str(), SampleCodec::padded_size(max_size)), bounded_(bounded) {}
  bool is_bounded() const override { return bounded_; }

 private:
  bool bounded_;
};

}  // namespace mwbench::fast_dds
