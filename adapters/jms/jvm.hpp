#pragma once

#include <jni.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace mwbench::jms {

/// The library of the JVM that `java` runs. Throws a UsageError if there is none.
std::filesystem::path jvm_library();

/// Starts the JVM, whose threads inherit the caller's priority and cores. A process can have only
/// one, ever, so later calls do nothing.
void start_jvm(const std::vector<std::string>& flags);

/// The calling thread's way into the JVM.
JNIEnv& jni();

struct DeleteGlobal {
  void operator()(jobject object) const { jni().DeleteGlobalRef(object); }
};
/// Keeps a Java object, for any thread to use.
template <typename Handle = jobject>
using Global = std::unique_ptr<std::remove_pointer_t<Handle>, DeleteGlobal>;

/// Takes over a local reference.
template <typename Handle>
Global<Handle> keep(Handle local) {
  Global<Handle> global(static_cast<Handle>(jni().NewGlobalRef(local)));
  jni().DeleteLocalRef(local);
  return global;
}

std::string text_of(jstring text);

}  // namespace mwbench::jms
