#include "endpoint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <sstream>

namespace mwbench::jms {
namespace {

constexpr unsigned char factories_class[] = {
#include "Factories.inc"
};
constexpr unsigned char endpoint_class[] = {
#include "Endpoint.inc"
};

jclass define_class(JNIEnv& env, const char* name, std::span<const unsigned char> bytes) {
  auto* const loaders = env.FindClass("java/lang/ClassLoader");
  auto* const loader = env.CallStaticObjectMethod(
      loaders, env.GetStaticMethodID(loaders, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
  auto* const defined = env.ExceptionCheck()
                            ? nullptr
                            : env.DefineClass(name, loader, reinterpret_cast<const jbyte*>(bytes.data()),
                                              static_cast<jsize>(bytes.size()));
  if (defined == nullptr) throw Failure("this JVM is too old; set JAVA_HOME to Java 11 or later");
  return static_cast<jclass>(env.NewGlobalRef(defined));
}

Global<jbyteArray> packed(const Properties& properties) {
  std::string words;
  for (const auto& [name, value] : properties)
    words.append(name).append(1, '\0').append(value).append(1, '\0');
  const auto size = static_cast<jsize>(words.size());
  auto array = keep(jni().NewByteArray(size));
  jni().SetByteArrayRegion(array.get(), 0, size, reinterpret_cast<const jbyte*>(words.data()));
  return array;
}

}  // namespace

jclass Endpoint::java_class() {
  static auto* const type = [] {
    auto& env = jni();
    define_class(env, "Factories", factories_class);
    auto* const defined = define_class(env, "Endpoint", endpoint_class);
    const auto native = [](const char* name, const char* signature, auto* function) {
      return JNINativeMethod{const_cast<char*>(name), const_cast<char*>(signature),
                             reinterpret_cast<void*>(function)};
    };
    const std::array natives{native("onMessage", "(JLjava/lang/Object;)V", on_message),
                             native("onFailure", "(JLjava/lang/String;)V", on_failure)};
    env.RegisterNatives(defined, natives.data(), natives.size());
    return defined;
  }();
  return type;
}

void Endpoint::check(JNIEnv& env, std::string_view action) {
  if (!env.ExceptionCheck()) return;
  auto* const thrown = env.ExceptionOccurred();
  env.ExceptionClear();
  auto* const explain =
      env.GetStaticMethodID(java_class(), "explain", "(Ljava/lang/Throwable;)Ljava/lang/String;");
  auto* const cause = static_cast<jstring>(env.CallStaticObjectMethod(java_class(), explain, thrown));
  env.ExceptionClear();
  throw Failure("cannot " + std::string(action) + ": " +
                (cause == nullptr ? "the JVM failed" : text_of(cause)));
}

Endpoint::Endpoint(const Configuration& configuration, Role role, std::size_t max_size) {
  start_jvm(configuration.jvm_flags);
  auto& env = jni();
  auto* const type = java_class();
  // With one byte to spare, a message that is too long does not pass for a whole one.
  if (role != Role::producer) buffer_.resize(max_size + 1);
  auto* const array = env.NewByteArray(static_cast<jsize>(max_size + 1));
  check(env, "make room for a message");
  array_ = keep(array);

  auto* const endpoint = env.NewObject(type, env.GetMethodID(type, "<init>", "([BJ)V"),
                                       packed(configuration.values).get(), reinterpret_cast<jlong>(this));
  check(env, "connect");
  endpoint_.reset(keep(endpoint).release());
  env.CallVoidMethod(endpoint_.get(), env.GetMethodID(type, "connect", "([B)V"),
                     packed(configuration.preset).get());
  check(env, "connect");

  const auto& name = configuration.values.at("name");
  role == Role::producer ? call("produce", "publish to " + name) : call("consume", "subscribe to " + name);
  find_methods(role);
  if (role == Role::consumer) call("start", "start delivery");
}

void Endpoint::Close::operator()(jobject endpoint) const {
  auto& env = jni();
  env.CallVoidMethod(endpoint, env.GetMethodID(java_class(), "close", "()V"));
  // The connection may be broken already, and a destination may still have another consumer.
  env.ExceptionClear();
  env.DeleteGlobalRef(endpoint);
}

void Endpoint::call(const char* method, std::string_view action) const {
  jni().CallVoidMethod(endpoint_.get(), jni().GetMethodID(java_class(), method, "()V"));
  check(jni(), action);
}

Global<jclass> Endpoint::api(const char* name) const {
  auto& env = jni();
  auto* const find = env.GetMethodID(java_class(), "api", "(Ljava/lang/String;)Ljava/lang/Class;");
  auto* const type = env.CallObjectMethod(endpoint_.get(), find, keep(env.NewStringUTF(name)).get());
  check(env, "load the JMS API");
  return keep(static_cast<jclass>(type));
}

void Endpoint::find_methods(Role role) {
  auto& env = jni();
  const auto field = [&](const char* name) {
    return keep(
        env.GetObjectField(endpoint_.get(), env.GetFieldID(java_class(), name, "Ljava/lang/Object;")));
  };
  session_ = field("session");
  link_ = field("link");
  bytes_message_ = api("BytesMessage");

  const std::string package = describe().at("api") == "javax.jms" ? "Ljavax/jms/" : "Ljakarta/jms/";
  const auto method = [&](const char* type, const char* name, const std::string& signature) {
    auto* const found = env.GetMethodID(api(type).get(), name, signature.c_str());
    check(env, "load the JMS API");
    return found;
  };
  if (role == Role::producer) {
    create_message_ = method("Session", "createBytesMessage", "()" + package + "BytesMessage;");
    write_bytes_ = method("BytesMessage", "writeBytes", "([BII)V");
    send_ = method("MessageProducer", "send", "(" + package + "Message;)V");
  } else {
    receive_ = method("MessageConsumer", "receive", "(J)" + package + "Message;");
    receive_no_wait_ = method("MessageConsumer", "receiveNoWait", "()" + package + "Message;");
    read_bytes_ = method("BytesMessage", "readBytes", "([B)I");
  }
}

void Endpoint::send(Bytes message) {
  check_connection();
  auto& env = jni();
  const auto size = static_cast<jsize>(message.size());
  env.SetByteArrayRegion(array_.get(), 0, size, reinterpret_cast<const jbyte*>(message.data()));
  check(env, "publish");
  auto* const outgoing = env.CallObjectMethod(session_.get(), create_message_);
  check(env, "publish");
  env.CallVoidMethod(outgoing, write_bytes_, array_.get(), jint{0}, size);
  check(env, "publish");
  env.CallVoidMethod(link_.get(), send_, outgoing);
  env.DeleteLocalRef(outgoing);
  check(env, "publish");
}

bool Endpoint::receive(Sink& sink, Duration patience) {
  check_connection();
  auto& env = jni();
  // To JMS a time-out of zero means for ever.
  const jlong milliseconds = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
  auto* const message = milliseconds > 0 ? env.CallObjectMethod(link_.get(), receive_, milliseconds)
                                         : env.CallObjectMethod(link_.get(), receive_no_wait_);
  check(env, "receive");
  if (message == nullptr) return false;
  deliver(env, message, sink);
  env.DeleteLocalRef(message);
  return true;
}

void Endpoint::deliver(JNIEnv& env, jobject message, Sink& sink) {
  if (!env.IsInstanceOf(message, bytes_message_.get()))
    throw Failure("a message that mwbench did not send arrived");
  const auto size = std::max(env.CallIntMethod(message, read_bytes_, array_.get()), 0);
  check(env, "read a message");
  env.GetByteArrayRegion(array_.get(), 0, size, reinterpret_cast<jbyte*>(buffer_.data()));
  sink.deliver(std::span(buffer_).first(static_cast<std::size_t>(size)));
}

void Endpoint::listen(Sink& sink) {
  listener_ = &sink;
  call("listen", "set a listener");
  call("start", "start delivery");
}

void JNICALL Endpoint::on_message(JNIEnv* env, jclass /*type*/, jlong owner, jobject message) noexcept {
  auto& endpoint = *std::bit_cast<Endpoint*>(owner);
  try {
    endpoint.deliver(*env, message, *endpoint.listener_);
  } catch (const Failure& failure) {
    endpoint.listener_.load()->fail(failure.what());
  }
}

void JNICALL Endpoint::on_failure(JNIEnv* /*env*/, jclass /*type*/, jlong owner, jstring cause) noexcept {
  auto& endpoint = *std::bit_cast<Endpoint*>(owner);
  if (endpoint.failed_) return;
  endpoint.failure_ = "the connection to the broker failed: " + text_of(cause);
  endpoint.failed_ = true;
  if (auto* const sink = endpoint.listener_.load()) sink->fail(endpoint.failure_);
}

void Endpoint::check_connection() {
  if (failed_) throw Failure(failure_);
}

Properties Endpoint::describe() const {
  auto& env = jni();
  auto* const text = env.CallObjectMethod(endpoint_.get(),
                                          env.GetMethodID(java_class(), "describe", "()Ljava/lang/String;"));
  check(env, "read the settings");
  std::istringstream lines(text_of(keep(static_cast<jstring>(text)).get()));
  Properties settings;
  for (std::string name; std::getline(lines, name, '=');) std::getline(lines, settings[name]);
  return settings;
}

}  // namespace mwbench::jms
