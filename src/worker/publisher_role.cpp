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

  void connect(Transport& transport, const std::vector<std::string>& addresses) override {
    publisher_ = transport.open_publisher(data_topic(job_), addresses);
    sender_.connect(*publisher_);
  }

  void run(Accountant* accountant) override {
    accountant_ = accountant;
    try {
      paths_.start_reading();
      warm_up();
      meet();
      if (accountant != nullptr) accountant->open();
      // After that, so that the first message does not meet cold caches.
      sender_.open_paths();
      meet();
      measure(agree_on_start());
      meet();
      if (!job_.leads()) return sleep_until([this] { return node_.control.leaving(); });
      read_cpu_times();
      if (accountant != nullptr) accountant->close();
      node_.control.command = Command::leave;
    } catch (const Abandoned&) {
      return;
    }
  }

  void close_subscribers() override { paths_.close(); }

 private:
  void read_cpu_times() {
    if (accountant_ != nullptr) accountant_->read_cpu_times();
    if (job_.leads()) ++node_.control.readings;
  }

  template <typename Ready>
  void sleep_until(Ready ready) {
    // Those that wait must not crowd out those that still send.
    const auto pause = std::min<Duration>(static_cast<std::int64_t>(job_.senders) * 200us, 5ms);
    while (!ready()) {
      std::this_thread::sleep_for(pause);
      sender_.check_in();
    }
  }

  /// Waits for every publisher of every stream.
  void meet() {
    const auto meetings = node_.board.meetings();
    const auto number = ++meetings[job_.sender()];
    for (const auto& other : meetings) sleep_until([&] { return other >= number; });
  }

  /// Time for the other publishers, and hosts, to wake and see the start.
  Duration notice() {
    const auto on_this_host = 50us + static_cast<std::int64_t>(job_.senders - 1) * 1ms;
    if (!job_.relayed) return on_this_host;
    const auto wait_a_round = [this] {
      sleep_until([this, last = node_.control.rounds.load()] { return node_.control.rounds > last; });
      return Clock::now();
    };
    const auto began = wait_a_round();
    return on_this_host + 30ms + 4 * (wait_a_round() - began);
  }

  TimePoint agree_on_start() {
    if (job_.leads()) {
      const auto delay = notice();
      read_cpu_times();
      const TimePoint earliest = Clock::now() + delay;
      // The kernel ticks on whole milliseconds. At a round rate, a schedule that began on a tick would
      // meet one again and again, so that one run in several would have a tail of its own.
      node_.control.start =
          settings_.rate ? std::chrono::ceil<std::chrono::milliseconds>(earliest) + 55us : earliest;
      return node_.control.start;
    }
    sleep_until([this] { return node_.control.start.load() != TimePoint(); });
    // That the news came late is no delay of the middleware's.
    return std::max(node_.control.start.load(), Clock::now() + 50us);
  }

  /// Publishers that all sent at the same instant would measure their collision.
  Duration own_offset() const {
    if (!settings_.rate || job_.leads() || settings_.arrivals.poisson) return 0ns;
    const auto period = static_cast<double>(settings_.arrivals.burst) * 1e9 / *settings_.rate;
    const auto longest = static_cast<double>(settings_.time_of(settings_.length)->count());
    return Duration(std::llround(random_share(~job_.seed, job_.sender()) * std::min(period, longest)));
  }

  Burst burst_of(Phase phase, std::size_t step, const Extent& extent, TimePoint origin) const {
    Burst burst{.phase = phase,
                .step = step,
                .size = job_.sizes[step],
                .origin = origin,
                .count = settings_.count_of(extent).value_or(most_messages),
                .window = settings_.watermark.value_or(UINT64_MAX)};
    const auto planned = settings_.time_of(extent);
    if (settings_.rate) {
      burst.schedule = {origin, *settings_.rate, settings_.arrivals, burst.count, schedule_seed(step)};
      burst.cutoff = origin + 2 * *planned + 10s;
    } else if (planned) {
      burst.end = origin + *planned;
    }
    if (settings_.max_time && phase == Phase::measured) burst.cutoff = origin + *settings_.max_time;
    return burst;
  }

  std::uint64_t schedule_seed(std::size_t step) const {
    return random_word(random_word(job_.seed + 1, job_.sender()), step);
  }

  void warm_up() {
    sender_.open_paths();
    if (job_.priming > 0) {
      sender_.send(
          {.phase = Phase::warmup,
           .size = std::min(job_.sizes.front(), priming_size),
           .count = job_.priming,
           .end = Clock::now() + longest_priming,
           .window = settings_.watermark.value_or(settings_.rate && !job_.relayed ? 1 : priming_window)});
      sender_.open_paths();
    }
    meet();
    if (settings_.warmup.count == 0) return;
    sender_.send(burst_of(Phase::warmup, 0, settings_.warmup, Clock::now() + own_offset()));
    sender_.open_paths();
  }

  void measure(TimePoint start) {
    auto origin = start + own_offset();
    const auto marks = node_.board.marks(job_.source());
    for (std::size_t step = 0; step < marks.size(); ++step) {
      if (step > 0) read_cpu_times();
      auto& mark = marks[step];
      const auto burst = burst_of(Phase::measured, step, settings_.length, origin);
      const auto pacing_before = sender_.pacing_cpu();
      mark = {.begun = true,
              .first_seq = sender_.next_seq(),
              .first_departure = sender_.departures(),
              .origin = origin,
              .schedule_seed = schedule_seed(step)};
      mark.stopped = sender_.send(burst);
      mark.pacing_cpu = sender_.pacing_cpu() - pacing_before;
      const bool on_schedule = mark.stopped == StopCause::none;
      if (!on_schedule || step + 1 == marks.size()) sender_.drain();
      if (mark.stopped == StopCause::interrupt) return;
      origin = on_schedule && burst.schedule ? burst.schedule->end_of(burst.count) : Clock::now();
    }
  }

  Paths paths_;
  Node& node_;
  const Job& job_;
  const Settings& settings_;
  Sender sender_;
  std::unique_ptr<Publisher> publisher_;
  Accountant* accountant_ = nullptr;
};

}  // namespace

std::unique_ptr<Role> make_publisher_role(Node& node) { return std::make_unique<PublisherRole>(node); }

}  // namespace mwbench
