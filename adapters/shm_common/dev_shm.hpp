#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "mwbench/descriptor.hpp"

/// For libraries that keep files in /dev/shm, and leave them there when they are killed.
namespace mwbench::dev_shm {

inline constexpr std::string_view folder = "/dev/shm";

/// Why the folder cannot take `bytes` more for `adapter`, with the remedy; empty if it can. `other_path` is
/// the adapter's `path` that needs none.
std::string shortage(std::string_view adapter, std::uint64_t bytes, std::string_view other_path);

/// Empty if the directory is absent.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& directory);
/// The files in the folder that this process has open.
std::vector<std::filesystem::path> open_files();
bool is_locked(const std::filesystem::path& file);
/// Whether it is a regular file of this user's.
bool is_ours(const std::filesystem::path& file);

/// A file that is locked while its process lives. One that is left tells that the process was killed.
struct Claim {
  explicit Claim(std::string_view adapter);
  Claim(const Claim&) = delete;
  ~Claim();

  std::filesystem::path path;
  Descriptor file;
};

/// This user's claims for `adapter` whose process is gone, also those of an earlier run.
std::vector<std::filesystem::path> abandoned_claims(std::string_view adapter);

}  // namespace mwbench::dev_shm
