#include "system/files.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "mwbench/errors.hpp"

namespace mwbench {

std::string read_if_present(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(content).str();
}

std::int64_t number_after(std::string_view label, const std::string& text) {
  const auto start = text.find(label);
  return start == std::string::npos ? 0 : std::strtoll(text.c_str() + start + label.size(), nullptr, 10);
}

std::string tail_of(const std::filesystem::path& file) {
  constexpr std::size_t longest = 600;
  auto text = read_if_present(file);
  text.erase(text.find_last_not_of(" \n") + 1);
  if (text.size() <= longest) return text;
  const auto line_break = text.find('\n', text.size() - longest);
  return text.substr(line_break == std::string::npos ? text.size() - longest : line_break + 1);
}

Descriptor open_file(const std::filesystem::path& file, int flags) {
  const auto action = "open " + file.string();
  return Descriptor(checked(open(file.c_str(), flags | O_CLOEXEC, 0666), action));
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const auto written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail_with_errno("write " + std::string(name));
    }
  }
}

DraftFile::DraftFile(const std::filesystem::path& file)
    : file_(file), draft_(file_ + ".part"), descriptor_(open_file(draft_, O_WRONLY | O_CREAT | O_TRUNC)) {}

void replace_file(const std::filesystem::path& file, std::string_view content) {
  DraftFile draft(file);
  draft.write(content);
  draft.commit();
}

std::filesystem::path temporary_folder() {
  const char* named = std::getenv("TMPDIR");
  return named == nullptr || *named == '\0' ? "/tmp" : named;
}

TempDir::TempDir() {
  auto pattern = std::filesystem::absolute(temporary_folder() / "mwbench-XXXXXX").string();
  const auto action = "make a folder in TMPDIR, " + temporary_folder().string();
  if (mkdtemp(pattern.data()) == nullptr) fail_with_errno(action);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace mwbench
