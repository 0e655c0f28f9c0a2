#include "jvm.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <mutex>

#include "java_common/java.hpp"
#include "mwbench/errors.hpp"

namespace mwbench::jms {
namespace {

JavaVM* jvm = nullptr;

/// A thread that C++ started must join the JVM, and leave it before it ends.
class Attachment {
 public:
  Attachment() {
    auto* const place = reinterpret_cast<void**>(&env_);
    if (jvm->GetEnv(place, JNI_VERSION_1_8) == JNI_OK) return;
    if (jvm->AttachCurrentThreadAsDaemon(place, nullptr) != JNI_OK) throw Failure("cannot enter the JVM");
    attached_ = true;
  }
  ~Attachment() {
    if (attached_) jvm->DetachCurrentThread();
  }

  JNIEnv& env() const { return *env_; }

 private:
  JNIEnv* env_ = nullptr;
  bool attached_ = false;
};

void create_jvm(std::vector<std::string> flags) {
  // Signals stay the worker's, nothing is written under /tmp, and a full heap is no silent stall.
  flags.insert(flags.begin(),
               {"-Xrs", "-XX:+DisableAttachMechanism", "-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"});
  // ActiveMQ 5.17's client otherwise listens on every interface for a moment, to make up an id.
  flags.push_back("-Dactivemq.idgenerator.localport=" + std::to_string(getpid()));

  void* library = dlopen(jvm_library().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* create = library == nullptr ? nullptr : dlsym(library, "JNI_CreateJavaVM");
  if (create == nullptr) throw Failure(std::string("cannot load the JVM: ") + dlerror());

  std::vector<JavaVMOption> options;
  options.reserve(flags.size());
  for (auto& flag : flags) options.push_back({flag.data(), nullptr});
  JavaVMInitArgs arguments{JNI_VERSION_1_8, static_cast<jint>(options.size()), options.data(), JNI_FALSE};
  void* env = nullptr;
  if (reinterpret_cast<decltype(&JNI_CreateJavaVM)>(create)(&jvm, &env, &arguments) != JNI_OK) {
    throw Failure("the JVM did not start; check jvm_flags, and see the worker's log");
  }
  // From here on this thread joins and leaves like any other.
  jvm->DetachCurrentThread();
}

}  // namespace

std::filesystem::path jvm_library() {
  const auto library = java_program().parent_path().parent_path() / "lib/server/libjvm.so";
  if (!std::filesystem::exists(library)) {
    throw NotInstalled(library.string() + " is missing; set JAVA_HOME to Java 11 or later");
  }
  return library;
}

void start_jvm(const std::vector<std::string>& flags) {
  static std::once_flag once;
  std::call_once(once, create_jvm, flags);
}

JNIEnv& jni() {
  thread_local const Attachment attachment;
  return attachment.env();
}

std::string text_of(jstring text) {
  auto& env = jni();
  std::string bytes(static_cast<std::size_t>(env.GetStringUTFLength(text)), '\0');
  env.GetStringUTFRegion(text, 0, env.GetStringLength(text), bytes.data());
  return bytes;
}

}  // namespace mwbench::jms
