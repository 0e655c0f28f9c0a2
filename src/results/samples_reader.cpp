#include "results/samples_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "scenario/text.hpp"
#include "system/files.hpp"

// A general JSON parser takes minutes over ten million rows; these have one fixed shape.

namespace mwbench {
namespace {

constexpr std::size_t chunk_bytes = 256 << 10;
/// Zeros after the text, so that looking ahead by a column's name needs no check of the end.
constexpr std::size_t padding_bytes = 32;

/// Steps through one row. Each call says whether the text was as expected.
class RowParser {
 public:
  explicit RowParser(const char* text) : at_(text) {}

  const char* position() const { return at_; }

  bool csv_row(SampleCells& cells) {
    for (auto& cell : cells) {
      if (&cell != cells.data() && !take(",")) return false;
      if (!integer(cell)) cell = no_value;
    }
    return take("\n") || take("\r\n");
  }

  bool json_row(SampleCells& cells, bool first) {
    // Unrolled, so that each name is compared as a constant.
    const auto members = [&]<std::size_t... column>(std::index_sequence<column...>) {
      return (member<column>(cells[column]) && ...);
    };
    return token(first ? "[" : ",") && members(std::make_index_sequence<sample_columns.size()>()) &&
           token("}");
  }

 private:
  template <std::size_t column>
  bool member(std::int64_t& cell) {
    constexpr auto name = sample_columns[column];
    if (!(token(column == 0 ? "{" : ",") && token("\"") && take(name) && take("\":"))) return false;
    skip_space();
    cell = no_value;
    return integer(cell) || take("null");
  }

  [[gnu::always_inline]] bool take(std::string_view text) {
    if (std::memcmp(at_, text.data(), text.size()) != 0) return false;
    at_ += text.size();
    return true;
  }

  void skip_space() {
    while (*at_ <= ' ' && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
  }

  [[gnu::always_inline]] bool token(std::string_view text) {
    skip_space();
    return take(text);
  }

  [[gnu::always_inline]] bool integer(std::int64_t& number) {
    const bool negative = *at_ == '-';
    const char* const digits = at_ + (negative ? 1 : 0);
    const char* end = digits;
    std::uint64_t size = 0;
    for (; *end >= '0' && *end <= '9'; ++end) size = 10 * size + static_cast<std::uint64_t>(*end - '0');
    if (end == digits || end - digits > std::numeric_limits<std::int64_t>::digits10) return false;
    number = static_cast<std::int64_t>(negative ? -size : size);
    at_ = end;
    return true;
  }

  const char* at_;
};

}  // namespace

std::uint64_t read_samples(const std::filesystem::path& file,
                           const std::function<void(const SampleRow&)>& visit) {
  const bool json = file.extension() == ".json";
  const auto descriptor = open_file(file, O_RDONLY | O_NONBLOCK);
  const auto action = "read " + file.string();
  std::uint64_t rows = 0;
  const auto damaged = [&] {
    return Failure(fmt::format("{} is damaged at row {}", file.string(), rows + 1));
  };

  std::vector<char> chunk(chunk_bytes + padding_bytes);
  std::size_t kept = 0;
  bool header_due = !json;
  while (const auto fresh =
             checked(static_cast<int>(read(descriptor.get(), &chunk[kept], chunk_bytes - kept)), action)) {
    const std::string_view text(chunk.data(), kept + static_cast<std::size_t>(fresh));
    std::fill_n(&chunk[text.size()], padding_bytes, '\0');
    const auto whole_rows = text.substr(0, text.rfind(json ? '}' : '\n') + 1);
    std::size_t header_size = 0;
    if (std::exchange(header_due, false)) {
      header_size = whole_rows.find('\n') + 1;
      const auto names = split(text.substr(0, header_size - 1), ',');
      if (!std::ranges::equal(names, sample_columns)) throw Failure(file.string() + " has other columns");
    }
    for (RowParser parser(&chunk[header_size]); parser.position() < &chunk[whole_rows.size()]; ++rows) {
      SampleCells cells;
      if (!(json ? parser.json_row(cells, rows == 0) : parser.csv_row(cells))) throw damaged();
      const auto row = std::bit_cast<SampleRow>(cells);
      if (row.seq < 0) throw damaged();
      visit(row);
    }
    kept = text.size() - whole_rows.size();
    std::memmove(chunk.data(), &chunk[whole_rows.size()], kept);
  }
  const std::string_view rest(chunk.data(), kept);
  const auto end = rest.find_first_not_of(" \t\r\n]");
  if (end != std::string_view::npos) throw damaged();
  return rows;
}

}  // namespace mwbench
