#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// The whole file, or nothing if it cannot be read: for /proc, /sys and logs, which come and go.
std::string read_if_present(const std::filesystem::path& file);

/// The file's last few lines.
std::string tail_of(const std::filesystem::path& file);

Descriptor open_file(const std::filesystem::path& file, int flags);

/// `name` is for the error message.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

/// A reader sees the old content or the new, never a part.
void replace_file(const std::filesystem::path& file, std::string_view content);

/// A folder that only this user can open, removed with its owner.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace mwbench
