#pragma once

#include <atomic>

#include "jvm.hpp"
#include "mwbench/transport.hpp"

namespace mwbench::jms {

/// What Endpoint.java connects with.
struct Configuration {
  std::vector<std::string> jvm_flags;
  /// By the names that Endpoint.java and Factories.java read.
  Properties values;
  /// Settings of the connection factory. One without a value is only read back.
  Properties preset;
};

/// The C++ half of Endpoint.java: a session with one producer or consumer. Only other streams share
/// its connection, so that within a stream one that is blocked holds up no other.
class Endpoint {
 public:
  enum class Role { producer, consumer, listener };

  Endpoint(const Configuration& configuration, Role role, std::size_t max_size);

  /// Blocks for as long as the provider's flow control does: JMS has no time limit for it.
  void send(Bytes message);
  bool receive(Sink& sink, Duration patience);
  void listen(Sink& sink);
  /// Throws what the provider has reported from a thread of its own.
  void check_connection();
  Properties describe() const;

 private:
  struct Close {
    void operator()(jobject endpoint) const;
  };

  static jclass java_class();
  static void check(JNIEnv& env, std::string_view action);
  static void JNICALL on_message(JNIEnv* env, jclass type, jlong owner, jobject message) noexcept;
  static void JNICALL on_failure(JNIEnv* env, jclass type, jlong owner, jstring cause) noexcept;

  void call(const char* method, std::string_view action) const;
  Global<jclass> api(const char* name) const;
  void find_methods(Role role);
  void deliver(JNIEnv& env, jobject message, Sink& sink);

  Global<> session_;
  Global<> link_;
  Global<jclass> bytes_message_;
  jmethodID create_message_ = nullptr;
  jmethodID write_bytes_ = nullptr;
  jmethodID send_ = nullptr;
  jmethodID receive_ = nullptr;
  jmethodID receive_no_wait_ = nullptr;
  jmethodID read_bytes_ = nullptr;

  /// A body is copied between these two, since JMS takes and gives only Java arrays.
  Global<jbyteArray> array_;
  std::vector<std::byte> buffer_;

  std::atomic<Sink*> listener_ = nullptr;
  /// Written once, before `failed_`.
  std::string failure_;
  std::atomic<bool> failed_ = false;
  /// Last, so that callbacks end before anything that they use.
  std::unique_ptr<_jobject, Close> endpoint_;
};

}  // namespace mwbench::jms
