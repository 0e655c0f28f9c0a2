#include <cmath>

#include "scenario/plan.hpp"
#include "worker/role.hpp"
#include "worker/sender.hpp"

namespace mwbench {
namespace {

constexpr Duration longest_priming = 10s;
/// Keeps a priming flood from queueing up.
constexpr std::uint64_t priming_window = 256;

class PublisherRole final : public Role {
 public:
  explicit PublisherRole(Node& node)
      : paths_(node), node_(node), job_(node.job), settings_(job_.settings), sender_(node, paths_) {}
  ~PublisherRole() override { paths_.close(); }

  std::vector<std::string> bind(Transport& transport) override {
    std::vector<std::string> addresses;
    for (std::size_t path = 0; settings_.echo() && path < settings_.subscribers; ++path) {
      auto subscriber = transport.open_subscriber(reply_topic(job_, path));
      addresses.push_back(subscriber->address());
      paths_.add_reply(std::move(subscriber));
    }
    return addresses;
  }

  void connect(Transport& transport, const Peers& peers) override {
    peers_ = peers;
    publisher_ = transport.open_publisher(data_topic(job_), peers.addresses);
    sender_.connect(*publisher_);
    if (!job_.leads()) return;
    accounts_.cpu_times.assign(job_.sizes.size() + 1, std::vector<Duration>(peers.processes.size()));
    accounts_.read_at.reserve(job_.sizes.size() + 1);
  }

  std::optional<Accounts> run() override {
    try {
      paths_.start_reading();
      warm_up();
      meet();
      const auto before = job_.leads() ? std::optional<Census>(take_census()) : std::nullopt;
      // After the census, so that the first message does not meet cold caches.
      sender_.open_paths();
      meet();
      measure(agree_on_start());
      meet();
      if (!job_.leads()) return wait_for_lead();
      read_cpu_times();
      accounts_.usage = take_census().since(*before);
      node_.control.command = Command::leave;
      return std::move(accounts_);
    } catch (const Abandoned&) {
      return std::nullopt;
    }
  }

  void close_subscribers() override { paths_.close(); }

 private:
  Census take_census() const { return {peers_.processes, peers_.cpus}; }

  void read_cpu_times() {
    if (!job_.leads()) return;
    std::ranges::transform(peers_.processes, accounts_.cpu_times[accounts_.read_at.size()].begin(),
                           cpu_time_of);
    accounts_.read_at.push_back(Clock::now().time_since_epoch());
  }

  template <typename Ready>
  void sleep_until(Ready ready) {
    while (!ready()) {
      std::this_thread::sleep_for(200us);
      sender_.check_in();
    }
  }

  /// Waits for the publishers of all pairs.
  void meet() {
    ++node_.control.meetings;
    sleep_until([this, all = ++meetings_ * settings_.pairs] { return node_.control.meetings >= all; });
  }

  std::nullopt_t wait_for_lead() {
    sleep_until([this] { return node_.control.leaving(); });
    return std::nullopt;
  }

  TimePoint agree_on_start() {
    read_cpu_times();
    // Time for the other publishers to wake and see it.
    const auto notice = 50us + static_cast<std::int64_t>(settings_.pairs - 1) * 1ms;
    if (job_.leads()) {
      const TimePoint earliest = Clock::now() + notice;
      // The kernel ticks on whole milliseconds. At a round rate, a schedule that began on a tick would
      // meet one again and again, so that one run in several would have a tail of its own.
      node_.control.start =
          settings_.rate ? std::chrono::ceil<std::chrono::milliseconds>(earliest) + 55us : earliest;
    }
    sleep_until([this] { return node_.control.start.load() != TimePoint(); });
    return node_.control.start;
  }

  /// Pairs that all sent at the same instant would measure their collision.
  Duration pair_offset() const {
    if (!settings_.rate || job_.pair == 0) return 0ns;
    const double share = std::ldexp(static_cast<double>(random_word(~job_.seed, job_.pair)), -64);
    return Duration(std::llround(share * 1e9 / *settings_.rate));
  }

  Burst burst_of(Phase phase, std::size_t step, const Extent& extent, TimePoint origin) const {
    Burst burst{.phase = phase,
                .step = step,
                .size = job_.sizes[step],
                .rate = settings_.rate,
                .origin = origin,
                .count = settings_.count_of(extent).value_or(most_messages),
                .window = settings_.watermark.value_or(UINT64_MAX)};
    const auto planned = settings_.time_of(extent);
    if (!settings_.rate && planned) burst.end = origin + *planned;
    if (settings_.rate) burst.cutoff = origin + 2 * *planned + 10s;
    if (settings_.max_time && phase == Phase::measured) burst.cutoff = origin + *settings_.max_time;
    return burst;
  }

  void warm_up() {
    sender_.open_paths();
    if (job_.priming > 0) {
      sender_.send({.phase = Phase::warmup,
                    .size = std::min(job_.sizes.front(), priming_size),
                    .count = job_.priming,
                    .end = Clock::now() + longest_priming,
                    .window = settings_.watermark.value_or(settings_.rate ? 1 : priming_window)});
      sender_.open_paths();
    }
    meet();
    if (settings_.warmup.count == 0) return;
    sender_.send(burst_of(Phase::warmup, 0, settings_.warmup, Clock::now() + pair_offset()));
    sender_.open_paths();
  }

  void measure(TimePoint start) {
    auto origin = start + pair_offset();
    const auto marks = node_.board.marks(job_.pair);
    for (std::size_t step = 0; step < marks.size(); ++step) {
      if (step > 0) read_cpu_times();
      auto& mark = marks[step];
      const auto burst = burst_of(Phase::measured, step, settings_.length, origin);
      const auto pacing_before = sender_.pacing_cpu();
      mark = {.begun = true,
              .first_seq = sender_.next_seq(),
              .first_departure = sender_.departures(),
              .origin = origin};
      mark.stopped = sender_.send(burst);
      mark.pacing_cpu = sender_.pacing_cpu() - pacing_before;
      const bool on_schedule = mark.stopped == StopCause::none;
      if (!on_schedule || step + 1 == marks.size()) sender_.drain();
      if (mark.stopped == StopCause::interrupt) return;
      origin =
          on_schedule && settings_.rate ? Schedule(origin, *settings_.rate).due(burst.count) : Clock::now();
    }
  }

  Paths paths_;
  Node& node_;
  const Job& job_;
  const Settings& settings_;
  Sender sender_;
  std::unique_ptr<Publisher> publisher_;
  Peers peers_;
  Accounts accounts_;
  std::uint64_t meetings_ = 0;
};

}  // namespace

std::unique_ptr<Role> make_publisher_role(Node& node) { return std::make_unique<PublisherRole>(node); }

}  // namespace mwbench
