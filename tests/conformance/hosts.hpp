#pragma once

namespace mwbench::conformance {

/// Addresses that stand for two hosts. `main` gives them to the loopback interface.
inline constexpr const char* first_host = "127.0.0.2";
inline constexpr const char* second_host = "127.0.0.3";

}  // namespace mwbench::conformance
