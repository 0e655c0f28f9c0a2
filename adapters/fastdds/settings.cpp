#include "settings.hpp"

#include <algorithm>
#include <charconv>

#include "../dds_common/dds.hpp"

namespace mwbench::fast_dds {
namespace {

constexpr std::int32_t deepest_history = 1'000'000;
constexpr std::uint64_t smallest_window = 4;
/// Acknowledged messages are freed in one go, and a thousand take milliseconds.
constexpr std::uint64_t largest_window = 256;
/// Bytes in flight through shared memory, where no socket buffer sets the limit.
constexpr std::uint64_t shared_memory_window = 4 << 20;
/// About what the kernel, or a segment, spends on a message besides its bytes.
constexpr std::uint64_t message_overhead = 512;
constexpr std::uint64_t default_port_queue_capacity = 512;
/// Segments are addressed with 32 bits, and need room for their own records.
constexpr std::uint64_t largest_segment = 3ULL << 30;

Path path_of(const Options& options, const Workload& workload) {
  const auto name = options.text("path", dds::tuned(options) || workload.several_hosts ? "udp" : "shm");
  if (name == "udp") return Path::udp;
  return name == "shm" ? Path::shm : Path::data_sharing;
}

std::optional<std::int32_t> keep_last_of(const Options& options) {
  const auto text = options.text("history", "keep-all");
  if (text == "keep-all") return std::nullopt;
  std::int32_t depth = 0;
  const auto* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, depth).ptr != end || depth < 1 || depth > deepest_history) {
    throw UsageError(fmt::format("fastdds: history=\"{}\" must be keep-all or a depth from 1 to {}", text,
                                 deepest_history));
  }
  return depth;
}

}  // namespace

Settings::Settings(const Options& options, const Workload& workload)
    : tuned(dds::tuned(options)), path(path_of(options, workload)), keep_last(keep_last_of(options)) {
  if (keep_last && options.has("max_samples")) {
    throw UsageError("fastdds: max_samples limits a keep-all history; with a depth, leave it out");
  }
  if (const int wanted = dds::wanted_socket_buffer(options); wanted != 0) {
    receive_buffer = dds::granted_socket_buffer(SO_RCVBUF, wanted);
    send_buffer = dds::granted_socket_buffer(SO_SNDBUF, wanted);
  }

  const std::uint64_t message = workload.max_size + message_overhead;
  // They all fill one socket or port.
  const std::uint64_t writers_per_reader = workload.publishers * workload.streams;
  std::uint64_t samples = 0;
  // Data-sharing maps the whole history at once, which the default of 5,000 would make huge.
  if (tuned || path == Path::data_sharing) {
    // What overflows the reader's socket is dropped, and sent again only after a heartbeat.
    const std::uint64_t bytes =
        path == Path::udp ? receive_buffer / writers_per_reader : shared_memory_window;
    samples = std::clamp(bytes / message, smallest_window, largest_window);
  }
  window = keep_last.value_or(options.number("max_samples", static_cast<std::int64_t>(samples)));

  if (tuned && path == Path::shm) {
    // Twice the window, since a full segment or port drops data, and resends need room too.
    const std::uint64_t in_flight = 2 * static_cast<std::uint64_t>(window);
    segment_size = std::clamp(workload.streams * in_flight * message, default_segment_size, largest_segment);
    // A stream of smaller messages has a wider window.
    const auto widest = workload.streams > 1 ? std::max(in_flight, 2 * largest_window) : in_flight;
    port_queue_capacity =
        std::max(writers_per_reader * widest + workload.publishers * (segment_size / dds::largest_datagram),
                 default_port_queue_capacity);
  }
}

std::uint64_t shared_history_size(const Settings& settings, const Workload& workload) {
  return (workload.max_size + message_overhead) * settings.window * 2;
}

std::uint64_t shared_memory_needed(const Settings& settings, const Workload& workload) {
  if (settings.path == Path::udp) return 0;
  const std::uint64_t writers = workload.echo ? workload.processes : workload.pairs() * workload.publishers;
  if (settings.path == Path::data_sharing) return writers * shared_history_size(settings, workload);
  constexpr std::uint64_t bytes_per_queue_entry = 128;
  const auto queue = std::max<std::uint64_t>(settings.port_queue_capacity, default_port_queue_capacity);
  return writers * settings.segment_size +
         workload.processes * (default_segment_size + queue * bytes_per_queue_entry);
}

std::vector<OptionSpec> option_table() {
  return dds::with_common_options(
      {{.name = "path",
        .kind = OptionKind::choice,
        .help = "How data travels; udp when tuned or across hosts, otherwise shm, as the library chooses",
        .choices = {"udp", "shm", "data-sharing"}},
       {.name = "publish",
        .kind = OptionKind::choice,
        .help = "sync (the default): the caller sends; async: a library thread does",
        .choices = {"sync", "async"}},
       {.name = "history",
        .help = "keep-all, or a depth, beyond which old messages are overwritten",
        .fallback = "keep-all"},
       {.name = "max_samples",
        .kind = OptionKind::integer,
        .help = "Most unacknowledged messages under keep-all; when tuned, what fits the buffers",
        .min = 1,
        .max = deepest_history}});
}

}  // namespace mwbench::fast_dds
