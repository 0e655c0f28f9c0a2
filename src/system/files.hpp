#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// The whole file, or nothing if it cannot be read: for /proc, /sys and logs, which come and go.
std::string read_if_present(const std::filesystem::path& file);

/// The number that follows `label` in the text of a /proc file, or 0 if the label is absent.
std::int64_t number_after(std::string_view label, const std::string& text);

/// The file's last few lines.
std::string tail_of(const std::filesystem::path& file);

Descriptor open_file(const std::filesystem::path& file, int flags);

/// `name` is for the error message.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

/// A file that gets its name only once it is whole, so that a reader sees the old content or the
/// new, never a part. Without `commit` it is removed.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& file);
  ~DraftFile() { unlink(draft_.c_str()); }
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  void write(std::string_view bytes) { write_all(descriptor_.get(), bytes, file_); }
  void commit() { std::filesystem::rename(draft_, file_); }

 private:
  std::string file_;
  std::string draft_;
  Descriptor descriptor_;
};

void replace_file(const std::filesystem::path& file, std::string_view content);

/// TMPDIR, or /tmp. Unlike the standard function, it does not fail if that is missing and never used.
std::filesystem::path temporary_folder();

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
