#include "host/recording.hpp"

#include <fcntl.h>

#include "system/files.hpp"

namespace mwbench {
namespace {

constexpr std::uint64_t most_held_whole = 10'000'000;
constexpr std::uint64_t room_for_duplicates = 4096;
constexpr std::uint64_t ring_bytes_per_worker = 24 << 20;
constexpr std::uint64_t smallest_ring = 16'384;
/// A whole number of records of either kind.
constexpr std::size_t part_bytes = 3 << 20;

Descriptor make_nameless_file(const std::filesystem::path& folder) {
  auto name = (folder / ".spill-XXXXXX").string();
  Descriptor file(checked(mkostemp(name.data(), O_CLOEXEC), "make a file for samples in " + folder.string()));
  unlink(name.c_str());
  return file;
}

template <typename Number>
void raise_to(std::atomic<Number>& value, Number least) {
  for (auto now = value.load(); now < least && !value.compare_exchange_weak(now, least);) {
  }
}

}  // namespace

LogSize log_size_for(const Settings& settings, std::size_t steps, std::uint64_t memory) {
  const auto publisher_logs = 1 + (settings.echo() ? settings.subscribers : 0);
  const auto affordable =
      memory / 3 / sizeof(Arrival) / (settings.sources() * (publisher_logs + settings.subscribers));
  const auto ring =
      std::max(smallest_ring, std::min(affordable, ring_bytes_per_worker / sizeof(Arrival) /
                                                       std::max(publisher_logs, settings.publishers)));
  const auto count = settings.count_of(settings.length).value_or(most_messages);
  const auto largest_whole =
      settings.length.count ? std::max(ring, std::min(affordable, most_held_whole)) : ring;
  if (count * steps > largest_whole) return {ring, ring / 16};
  return {count * steps + room_for_duplicates, count * steps + room_for_duplicates / 2};
}

Recording::Recording(const Jobs& streams, const Seats& own, std::filesystem::path folder)
    : folder_(std::move(folder)),
      memory_(make_shared_memory(streams.back().board_offset + Board::bytes_for(streams.back()))) {
  for (const auto& stream : streams) add_logs(stream, own);
}

void Recording::add_logs(const Job& stream, const Seats& own) {
  const auto& settings = streams_.emplace_back(stream.settings);
  const auto& board = boards_.emplace_back(memory_.get(), stream);
  const auto add = [&](const LogPlace& place, std::size_t record_bytes, const Seat& writer) -> Log& {
    return logs_.emplace_back(Log{
        .place = place,
        .record_bytes = record_bytes,
        .spill_at = stream.spill_at,
        .writer = writer,
        .own = std::ranges::binary_search(own, writer),
        .records = {place.descriptor, place.offset, place.capacity * record_bytes, Mapping::Use::on_demand}});
  };
  for (std::size_t source = 0; source < settings.sources(); ++source) {
    const auto publisher = source_seat(settings, source);
    add(board.departures(source), sizeof(Departure), publisher).marks = board.marks(source);
    for (std::size_t subscriber = 0; subscriber < settings.subscribers; ++subscriber) {
      add(board.arrivals(source, subscriber), sizeof(Arrival), {publisher.pair, true, subscriber});
      if (settings.echo()) add(board.returns(source, subscriber), sizeof(Arrival), publisher);
    }
  }
}

bool Recording::spills() const {
  return std::ranges::any_of(logs_, [](const Log& log) { return log.spill_at < log.place.capacity / 2; });
}

void Recording::make_room() {
  for (auto& log : logs_) {
    if (log.own && log.place.state.written - log.place.state.taken >= log.spill_at) spill(log);
  }
}

void Recording::append(Log& log, std::string_view records) {
  if (!log.file) log.file = make_nameless_file(folder_);
  auto& taken = log.place.state.taken;
  // After a write that failed, the file may end in part of a record.
  lseek(log.file.get(), static_cast<off_t>(taken * log.record_bytes), SEEK_SET);
  write_all(log.file.get(), records, "samples to " + folder_.string());
  taken += records.size() / log.record_bytes;
}

void Recording::spill(Log& log) {
  auto& state = log.place.state;
  for (const std::uint64_t written = state.written; state.taken < written;) {
    const auto position = state.taken % log.place.capacity;
    const auto count = std::min({written - state.taken, log.place.capacity - position, smallest_ring});
    append(log, {log.records.as<char>(position * log.record_bytes), count * log.record_bytes});
  }
}

// Each value is read before those that its writer changed earlier, and merged after them.
BoardNews Recording::news(bool own_only) const {
  BoardNews news{control().command, control().readings, control().start};
  for (const auto& count : board().meetings()) news.meetings.push_back(count);
  for (std::size_t number = 0; number < logs_.size(); ++number) {
    const auto& state = logs_[number].place.state;
    if (own_only && !logs_[number].own) continue;
    news.logs.push_back({number, state.reached, state.missing, state.written, state.foreign, state.held_up});
  }
  return news;
}

void Recording::merge(const BoardNews& news) {
  for (const auto& heard : news.logs) {
    if (logs_.at(heard.number).own) continue;
    auto& state = logs_[heard.number].place.state;
    state.missing = heard.missing;
    state.reached = heard.reached;
    state.written = heard.written;
    state.foreign = heard.foreign;
    state.held_up = heard.held_up;
  }
  const auto meetings = board().meetings();
  for (std::size_t sender = 0; sender < meetings.size(); ++sender)
    raise_to(meetings[sender], news.meetings.at(sender));
  TimePoint unset;
  control().start.compare_exchange_strong(unset, news.start);
  raise_to(control().readings, news.readings);
  raise_to(control().command, news.command);
}

template <typename Record>
std::span<Record> Recording::whole(Log& log) {
  const auto& state = log.place.state;
  if (!log.whole_bytes) {
    if (log.own && state.taken > 0) spill(log);
    log.whole_bytes = (log.own ? state.written : state.taken) * log.record_bytes;
    if (state.taken > 0) log.records = {log.file.get(), 0, *log.whole_bytes, Mapping::Use::on_demand};
    log.file = {};
  }
  return {log.records.as<Record>(), *log.whole_bytes / sizeof(Record)};
}

LogPart Recording::read_part(std::size_t log, std::uint64_t offset) {
  const auto all = whole<std::uint8_t>(logs_.at(log));
  const auto rest = all.subspan(std::min<std::uint64_t>(offset, all.size()));
  const auto records = rest.first(std::min(rest.size(), part_bytes));
  LogPart part{.records = {records.begin(), records.end()}, .last = records.size() == rest.size()};
  if (part.last) part.marks.assign(logs_[log].marks.begin(), logs_[log].marks.end());
  return part;
}

void Recording::add_part(std::size_t log, const LogPart& part) {
  auto& into = logs_.at(log);
  if (!part.records.empty())
    append(into, {reinterpret_cast<const char*>(part.records.data()), part.records.size()});
  if (part.marks.size() == into.marks.size()) std::ranges::copy(part.marks, into.marks.begin());
  if (part.last) whole<std::uint8_t>(into);
}

std::vector<StreamLogs> Recording::collect(const std::function<const ClockFit&(const Seat&)>& clock_of) {
  std::vector<StreamLogs> streams;
  auto log = logs_.begin();
  for (const auto& settings : streams_) {
    const auto steps = log->marks.size();
    auto& collected = streams.emplace_back(steps, std::vector<SourceLogs>(settings.sources()));
    for (std::size_t source = 0; source < settings.sources(); ++source) {
      const auto& publisher_clock = clock_of(log->writer);
      const Alignment own_times(publisher_clock, publisher_clock);
      const auto marks = log->marks;
      auto departures = whole<Departure>(*log++);
      own_times.apply(departures);
      for (auto step = steps; step-- > 0;) {
        auto& logs = collected[step][source];
        if (!marks[step].begun) continue;
        logs.mark = marks[step];
        own_times.apply(logs.mark.origin);
        logs.departures = departures.subspan(logs.mark.first_departure);
        departures = departures.first(logs.mark.first_departure);
      }
      const auto add_next_to = [&](auto member) {
        const auto arrivals = whole<Arrival>(*log);
        Alignment(clock_of(log++->writer), publisher_clock).apply(arrivals);
        const auto parts = split_by_step(arrivals, steps);
        for (std::size_t step = 0; step < steps; ++step)
          (collected[step][source].*member).push_back(parts[step]);
      };
      for (std::size_t subscriber = 0; subscriber < settings.subscribers; ++subscriber) {
        add_next_to(&SourceLogs::arrivals);
        if (settings.echo()) add_next_to(&SourceLogs::returns);
      }
    }
  }
  return streams;
}

std::uint64_t Recording::foreign_messages() const {
  std::uint64_t total = 0;
  for (const auto& log : logs_) total += log.place.state.foreign;
  return total;
}

Duration Recording::held_up() const {
  Duration longest{};
  for (const auto& log : logs_) longest = std::max(longest, log.place.state.held_up.load());
  return longest;
}

}  // namespace mwbench
