#include "results/samples_file.hpp"

#include <fmt/compile.h>

#include <bit>
#include <cstring>
#include <future>

#include "results/sample_rows.hpp"
#include "system/files.hpp"

namespace mwbench {
namespace {

constexpr std::size_t chunk_bytes = 2 << 20;
constexpr std::size_t longest_row = 1024;

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

char* put(char* out, std::int64_t number) {
  // Most cells of most rows have one digit.
  if (static_cast<std::uint64_t>(number) >= 10) return fmt::format_to(out, FMT_COMPILE("{}"), number);
  *out = static_cast<char>('0' + number);
  return out + 1;
}

char* put_csv_row(char* out, const SampleCells& cells) {
  for (const auto cell : cells) {
    if (cell != no_value) out = put(out, cell);
    *out++ = ',';
  }
  out[-1] = '\n';
  return out;
}

char* put_json_row(char* out, const SampleCells& cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    out = put(put(put(out, column == 0 ? "\n{\"" : ",\""), sample_columns[column]), "\":");
    out = cells[column] == no_value ? put(out, "null") : put(out, cells[column]);
  }
  return put(out, "}");
}

}  // namespace

void write_samples(const std::filesystem::path& file, SampleFormat format, const TrialSamples& samples) {
  const bool json = format == SampleFormat::json;
  DraftFile draft(file);
  // The kernel takes as long over one chunk as formatting the next does, so they go on at once.
  auto chunk = std::make_unique_for_overwrite<char[]>(chunk_bytes + longest_row);
  auto other_chunk = std::make_unique_for_overwrite<char[]>(chunk_bytes + longest_row);
  std::future<void> writing;
  char* out = put(chunk.get(), json ? "[" : fmt::format("{}\n", fmt::join(sample_columns, ",")));
  bool first = true;
  for_each_row(samples, [&](const SampleRow& row) {
    const auto cells = std::bit_cast<SampleCells>(row);
    out = json ? put_json_row(put(out, std::exchange(first, false) ? "" : ","), cells)
               : put_csv_row(out, cells);
    if (out < &chunk[chunk_bytes]) return;
    if (writing.valid()) writing.get();
    writing = std::async(std::launch::async, &DraftFile::write, &draft, std::string_view(chunk.get(), out));
    std::swap(chunk, other_chunk);
    out = chunk.get();
  });
  if (writing.valid()) writing.get();
  draft.write({chunk.get(), put(out, json ? "\n]\n" : "")});
  draft.commit();
}

std::uint64_t bytes_per_sample(SampleFormat format) {
  if (format == SampleFormat::none) return 0;
  return format == SampleFormat::json ? 330 : 100;
}

}  // namespace mwbench
