#include "runner/deployment_run.hpp"

#include <fmt/format.h>

#include <numeric>
#include <random>

#include "runner/domain_lease.hpp"
#include "runner/interrupt.hpp"
#include "scenario/units.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

constexpr Duration tick_period = 50ms;
constexpr Duration spill_period = 5ms;
/// How long workers get to notice a command, or to report their own time-out.
constexpr Duration grace = 2s;

Duration crowd_allowance(const Settings& settings) {
  return static_cast<std::int64_t>(settings.processes()) * 100ms;
}

std::vector<std::uint64_t> backlog_limits(const Deployment& deployment) {
  const auto& settings = deployment.settings;
  std::vector<std::uint64_t> limits;
  limits.reserve(deployment.sizes.size());
  for (const auto size : deployment.sizes) {
    limits.push_back(settings.max_backlog ? *settings.max_backlog / size + 1
                                          : default_backlog(settings, size));
  }
  return limits;
}

Job common_job(const Deployment& deployment, std::uint64_t log_capacity) {
  std::random_device random;
  return {.transport = deployment.variant->adapter->name,
          .session = {deployment.variant->options, deployment.workload},
          .settings = deployment.settings,
          .sizes = deployment.sizes,
          .reliable = deployment.traits.guarantee == Delivery::reliable,
          .priming = deployment.traits.priming,
          .yield_interval = deployment.traits.yield_interval,
          .seed = deployment.seed,
          .nonce = std::uniform_int_distribution<std::uint64_t>()(random),
          .log_capacity = log_capacity,
          .most_backlog = backlog_limits(deployment)};
}

ProcessRecord record_of(std::string role, pid_t process) {
  const auto scheduling = scheduling_of(process).value_or(Scheduling{});
  return {.role = std::move(role),
          .policy = scheduling.policy,
          .priority = scheduling.priority,
          .cpus = scheduling.cpus};
}

}  // namespace

std::uint64_t default_backlog(const Settings& settings, std::uint64_t size) {
  // A broker can hold a copy for each subscriber, and spends memory on each message besides its bytes.
  constexpr std::uint64_t overhead = 1024;
  static const auto affordable = std::min<std::uint64_t>(total_memory() / 8, 2ULL << 30);
  return std::max<std::uint64_t>(2, affordable / settings.pairs / settings.subscribers / (size + overhead));
}

bool would_starve_host(const Deployment& deployment, const Placement& placement, const Topology& topology) {
  return deployment.settings.priority && deployment.planned_time() > longest_starvation &&
         saturates(deployment.settings, placement, topology);
}

DeploymentRun::DeploymentRun(const Deployment& deployment, const Topology& topology,
                             const ResultFolder& folder, ShowActivity show)
    : deployment_(deployment),
      settings_(deployment.settings),
      folder_(folder),
      show_(std::move(show)),
      log_size_(log_size_for(settings_, deployment.sizes.size(), available_memory())),
      job_(common_job(deployment, log_size_.capacity)),
      recording_(job_, log_size_.spill_at, folder.path()) {
  const auto taken = cpus_taken_by_others();
  outcome_.placement = place(settings_, topology, taken);
  outcome_.cores_taken =
      std::ranges::any_of(outcome_.placement.workers, [&](const Cpus& cpus) { return overlap(cpus, taken); });
  outcome_.priority_withheld = would_starve_host(deployment, outcome_.placement, topology);
  if (outcome_.priority_withheld) job_.settings.priority.reset();
}

Outcome DeploymentRun::run(BrokerPool& brokers) {
  std::optional<DomainLease> lease;
  try {
    job_.session.private_domain = lease.emplace(settings_.processes()).domain();
    take_broker(brokers);
    start_workers();
    connect(gather_within_timeout("opening its subscribers"));
    read_back(gather_within_timeout("opening its publisher"));
    measure();
    outcome_.failure = broker_trouble();
    close();
  } catch (const Interrupted&) {
    outcome_.interrupted = true;
  } catch (const std::exception& error) {
    recording_.board().control().command = Command::leave;
    outcome_.failure = explain(error.what());
  }
  if (outcome_.failure) outcome_.failure->message = without_secrets(outcome_.failure->message);
  outcome_.interrupted = stop_signal() != 0;
  workers_.dismiss(outcome_.failure || outcome_.interrupted ? 1s : grace + crowd_allowance(settings_));
  for (const pid_t process : broker_processes_) schedule_process(process, std::nullopt);
  if (watchdog_) outcome_.priority_ended = watchdog_->fired_at();
  watchdog_.reset();
  if (const auto sweep = deployment_.variant->adapter->sweep; sweep != nullptr) sweep();

  outcome_.foreign_messages = recording_.foreign_messages();
  outcome_.recorder_held_up = recording_.held_up();
  if (const auto logs = workers_.logs(); !logs.empty()) {
    const auto name = folder_.next_name(deployment_.scenario + " " + deployment_.variant->label);
    replace_file(folder_.log_file(name), without_secrets(logs));
  }
  return outcome_;
}

void DeploymentRun::take_broker(BrokerPool& brokers) {
  broker_ = brokers.switch_to(deployment_.variant->private_broker(), [this] {
    throw_if_interrupted();
    show_("starting the broker", 0);
  });
  if (job_.settings.priority) watchdog_.emplace();
  if (broker_ == nullptr) return;
  job_.session.options.values["url"] = broker_->started().url;
  broker_processes_ = broker_->processes();
  for (const pid_t process : broker_processes_) {
    if (watchdog_) watchdog_->guard(process);
    schedule_process(process, job_.settings.priority, outcome_.placement.broker);
    reset_peak_memory(process);
  }
}

void DeploymentRun::start_workers() {
  auto job = job_;
  for (std::size_t worker = 0; worker < settings_.processes(); ++worker) {
    const auto place_in_pair = worker % (1 + settings_.subscribers);
    job.pair = worker / (1 + settings_.subscribers);
    job.subscriber = place_in_pair == 0 ? std::nullopt : std::optional(place_in_pair - 1);
    job.cpus = outcome_.placement.workers[worker];
    job.shares_core = outcome_.placement.shares_core(worker, job.session.options.has("url"));
    const pid_t process = workers_.start(job, *deployment_.variant, recording_.descriptor());
    if (watchdog_) watchdog_->guard(process);
  }
}

std::vector<Reply> DeploymentRun::gather_within_timeout(std::string_view activity) {
  // Starting a library is not silence, so a short timeout does not cut it off.
  const auto deadline =
      Clock::now() + std::max<Duration>(settings_.timeout, 4s) + grace / 2 + 5 * crowd_allowance(settings_);
  return workers_.gather(activity, tick_period, [&] {
    throw_if_interrupted();
    show_("connecting", 0);
    return Clock::now() < deadline;
  });
}

void DeploymentRun::connect(const std::vector<Reply>& bound) {
  Peers lead{.cpus = broker_ == nullptr ? Cpus() : outcome_.placement.broker};
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    lead.processes.push_back(workers_.pid(worker));
    std::ranges::copy(outcome_.placement.workers[worker], std::back_inserter(lead.cpus));
  }
  std::ranges::copy(broker_processes_, std::back_inserter(lead.processes));
  for (std::size_t publisher = 0; publisher < workers_.size(); publisher += 1 + settings_.subscribers) {
    auto peers = publisher == 0 ? lead : Peers();
    for (std::size_t path = 0; path < settings_.subscribers; ++path) {
      const auto subscriber = publisher + 1 + path;
      peers.addresses.push_back(bound[subscriber].addresses.at(0));
      workers_.send(subscriber, settings_.echo() ? Peers{{bound[publisher].addresses.at(path)}} : Peers());
    }
    workers_.send(publisher, peers);
  }
}

void DeploymentRun::read_back(const std::vector<Reply>& connected) {
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    const auto place_in_pair = worker % (1 + settings_.subscribers);
    auto& record = outcome_.processes.emplace_back(
        record_of(place_in_pair == 0 ? "publisher" : "subscriber", workers_.pid(worker)));
    record.pair = worker / (1 + settings_.subscribers);
    if (place_in_pair > 0) record.subscriber = place_in_pair - 1;
    outcome_.members.push_back({worker});
    outcome_.effective.insert(connected[worker].effective.begin(), connected[worker].effective.end());
  }
  outcome_.effective["keeps_freed_memory"] = job_.session.options.tuned() ? "true" : "false";
  outcome_.memory_locked = std::ranges::all_of(connected, &Reply::memory_locked);
  if (!connected[0].library.empty()) outcome_.versions["library"] = connected[0].library;
  if (auto announced = outcome_.effective.extract("broker_version"))
    outcome_.versions["broker"] = announced.mapped();
  if (broker_processes_.empty()) return;

  outcome_.versions["broker"] = broker_->started().version;
  for (const auto& [name, value] : broker_->started().settings) outcome_.effective["broker." + name] = value;
  outcome_.processes.push_back(record_of("broker", std::ranges::max(broker_processes_, {}, cpu_time_of)));
  auto& members = outcome_.members.emplace_back(broker_processes_.size());
  std::iota(members.begin(), members.end(), workers_.size());
}

void DeploymentRun::measure() {
  const auto hold = settings_.hold_idle ? hold_idle_states() : Descriptor();
  outcome_.idle_states_held = static_cast<bool>(hold);
  auto& control = recording_.board().control();
  const auto began = Clock::now();
  auto deadline = TimePoint::max();
  workers_.proceed();
  auto replies = workers_.gather("measuring", recording_.spills() ? spill_period : tick_period, [&] {
    recording_.make_room();
    const auto now = Clock::now();
    if (auto running = Command::run; stop_signal() != 0) {
      if (control.command.compare_exchange_strong(running, Command::stop_sending)) deadline = now + 2 * grace;
    }
    if (control.leaving()) {
      deadline = std::min(deadline, now + grace + crowd_allowance(settings_));
    } else {
      check_publishers(began);
    }
    if (broker_ != nullptr && !broker_->alive()) throw Failure("the connection broke");
    const bool started = control.start.load() != TimePoint();
    show_(started ? "measuring" : "warming up", started ? share_measured() : 0);
    return now < deadline;
  });
  outcome_.accounts = std::move(replies.front().accounts);
}

// A publisher times its peers out by itself, unless it is the one that hangs.
void DeploymentRun::check_publishers(TimePoint began) const {
  for (std::size_t pair = 0; pair < settings_.pairs; ++pair) {
    const auto& state = recording_.board().departures(pair).state;
    const auto silent = Clock::now() - std::max(began, state.heartbeat.load());
    if (silent > settings_.timeout + grace) {
      throw Failure(fmt::format("{} has hung in its library for {}",
                                workers_.name(pair * (1 + settings_.subscribers)), format_time(silent)));
    }
  }
}

double DeploymentRun::share_measured() const {
  const auto& board = recording_.board();
  const auto steps = static_cast<double>(deployment_.sizes.size());
  if (const auto time = settings_.time_of(settings_.length)) {
    return std::min(1.0, to_seconds(Clock::now() - board.control().start.load()) / to_seconds(*time) / steps);
  }
  return static_cast<double>(board.departures(0).state.written) /
         static_cast<double>(*settings_.length.count) / steps;
}

void DeploymentRun::close() {
  workers_.proceed();
  const auto deadline = Clock::now() + grace + crowd_allowance(settings_);
  try {
    workers_.gather("closing", tick_period, [&] { return Clock::now() < deadline; });
  } catch (const Failure&) {
    // The measuring is whole, however a library takes its leave.
    return;
  }
}

std::optional<Notice> DeploymentRun::broker_trouble() const {
  if (broker_ == nullptr) return std::nullopt;
  const std::string remedy = "See the broker's log in the result folder's logs/.";
  if (!broker_->alive())
    return Notice{"broker_died", "the private broker ended; its log ends:\n" + broker_->log_tail(), remedy};
  if (std::ranges::any_of(broker_processes_, is_stopped)) {
    return Notice{"broker_frozen", "the private broker is frozen by a stop signal", remedy};
  }
  return std::nullopt;
}

Notice DeploymentRun::explain(const std::string& error) {
  // A peer's connection can break a moment before the kernel reports the death that broke it.
  std::this_thread::sleep_for(100ms);
  if (auto trouble = broker_trouble()) return *trouble;
  if (const auto casualty = workers_.casualty()) {
    return {"worker_died", *casualty,
            "See the workers' log in the result folder's logs/, and dmesg for a lack of memory."};
  }
  return {"failure", error,
          "Check the transport's options and the result folder's logs/; a slow system may need a longer "
          "--timeout."};
}

std::string DeploymentRun::without_secrets(std::string text) const {
  for (const auto& secret : deployment_.variant->secrets()) {
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3)) {
      text.replace(at, secret.size(), "***");
    }
  }
  return text;
}

}  // namespace mwbench
