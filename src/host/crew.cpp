#include "host/crew.hpp"

#include <fmt/format.h>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

constexpr Duration spill_period = 5ms;

ProcessRecord record_of(std::string role, pid_t process) {
  const auto scheduling = scheduling_of(process).value_or(Scheduling{});
  return {.role = std::move(role),
          .policy = scheduling.policy,
          .priority = scheduling.priority,
          .cpus = scheduling.cpus};
}

}  // namespace

Crew::Crew(const Prepare& order, const Registry& registry, BrokerPool& brokers,
           const std::filesystem::path& folder)
    : streams_(order.streams),
      seats_(order.seats),
      adapter_(registry.named(streams_.at(0).transport)),
      brokers_(brokers),
      recording_(streams_, seats_, folder) {}

Crew::~Crew() { dismiss(1s); }

ClaimDomain::Answer Crew::follow(const ClaimDomain& order) {
  return {lease_.emplace(order.participants, order.wanted).domain()};
}

Done Crew::follow(const Start& order) {
  broker_ = brokers_.active();
  if (broker_ == nullptr && seats_.empty()) return {};
  if (order.priority) watchdog_.emplace();
  if (broker_ != nullptr) {
    broker_processes_ = broker_->processes();
    cpus_ = order.broker_cpus;
  }
  for (const pid_t process : broker_processes_) {
    if (watchdog_) watchdog_->guard(process);
    schedule_process(process, order.priority, order.broker_cpus);
    reset_peak_memory(process);
  }
  reserve_descriptors(seats_.size(), recording_.log_count());
  for (std::size_t i = 0; i < seats_.size(); ++i) {
    const auto& worker = order.workers.at(i);
    Jobs jobs;
    for (const auto& stream : streams_) {
      if (!seats_[i].carries(stream.settings)) continue;
      auto& job = jobs.emplace_back(stream);
      job.session = order.session;
      job.settings.priority = order.priority;
      job.seat = seats_[i];
      job.cpus = worker.cpus;
      job.shares_core = worker.shares_core;
    }
    std::ranges::copy(worker.cpus, std::back_inserter(cpus_));
    const pid_t process = workers_.start(worker.name, jobs, order.environment, recording_.descriptor());
    if (watchdog_) watchdog_->guard(process);
  }
  return {};
}

std::vector<pid_t> Crew::processes() const {
  auto all = workers_.processes();
  std::ranges::copy(broker_processes_, std::back_inserter(all));
  return all;
}

Done Crew::follow(const Connect& order) {
  const auto& job = streams_.front();
  if (job.relayed) accountant_.emplace(processes(), cpus_, job.sizes.size());
  for (std::size_t worker = 0; worker < seats_.size(); ++worker) {
    const auto& addresses = order.addresses.at(worker);
    workers_.send(worker,
                  worker == 0 && !job.relayed ? Peers{addresses, processes(), cpus_} : Peers{addresses});
  }
  return {};
}

Inspect::Answer Crew::follow(const Inspect& /*order*/) {
  Inspect::Answer answer{.processes = processes()};
  // From here, so that the clocks are compared without idle states too.
  if (streams_.front().settings.hold_idle && !answer.processes.empty()) idle_hold_ = hold_idle_states();
  for (std::size_t worker = 0; worker < seats_.size(); ++worker) {
    const auto& seat = seats_[worker];
    auto& record = answer.records.emplace_back(record_of(seat.role(), answer.processes[worker]));
    record.pair = seat.pair;
    (seat.subscribes ? record.subscriber : record.publisher) = seat.index;
  }
  if (!broker_processes_.empty()) {
    answer.records.push_back(record_of("broker", std::ranges::max(broker_processes_, {}, cpu_time_of)));
  }
  return answer;
}

Done Crew::follow(const Advance& /*order*/) {
  if (!measuring_since_) measuring_since_ = Clock::now();
  for (std::size_t worker = 0; worker < seats_.size(); ++worker) workers_.send(worker, Proceed{});
  return {};
}

Poll::Answer Crew::follow(const Poll& order) {
  if (order.news) recording_.merge(*order.news);
  if (streams_.front().relayed) ++recording_.control().rounds;
  keep_accounts();
  recording_.make_room();
  if (measuring_since_ && !recording_.control().leaving()) {
    check_publishers();
    if (broker_ != nullptr) check_broker();
  }
  Poll::Answer answer{
      workers_.replies(recording_.spills() ? std::min(order.patience, spill_period) : order.patience),
      workers_.awaited()};
  if (answer.replies && !answer.replies->empty() && answer.replies->front().accounts) {
    accounts_ = std::exchange(answer.replies->front().accounts, {});
  }
  if (order.news) answer.news = recording_.news(true);
  return answer;
}

void Crew::keep_accounts() {
  if (!accountant_ || accounts_) return;
  const auto& control = recording_.control();
  const bool over = control.leaving();
  while (accountant_->readings() < control.readings) {
    if (accountant_->readings() == 0) accountant_->open();
    accountant_->read_cpu_times();
  }
  if (over && accountant_->readings() > 0) accountant_->close();
  accounts_ = accountant_->accounts();
}

// A publisher times its peers out by itself, unless it is the one that hangs.
void Crew::check_publishers() const {
  for (const auto& job : streams_) {
    for (std::size_t worker = 0; worker < seats_.size(); ++worker) {
      const auto& seat = seats_[worker];
      if (seat.subscribes || !seat.carries(job.settings)) continue;
      const auto& state = recording_.board(job.stream).departures(seat.source_in(job.settings)).state;
      const auto silent = Clock::now() - std::max(*measuring_since_, state.heartbeat.load());
      if (silent > job.settings.timeout + grace) {
        throw Failure(
            fmt::format("{} has hung in its library for {}", workers_.name(worker), format_time(silent)));
      }
    }
  }
}

// Where messages bypass the broker, as they do RouDi, no worker would miss it.
void Crew::check_broker() {
  if (!broker_->alive()) throw Failure("the connection broke");
  const auto now = Clock::now();
  const auto unseen = now - std::max(*measuring_since_, broker_seen_running_);
  if (unseen < 1s) return;
  if (std::ranges::none_of(broker_processes_, is_stopped)) {
    broker_seen_running_ = now;
  } else if (unseen > streams_.front().settings.timeout + 1s) {
    throw Failure("the broker is frozen");
  }
}

Diagnose::Answer Crew::follow(const Diagnose& /*order*/) {
  recording_.control().command = Command::leave;
  keep_accounts();
  Diagnose::Answer answer;
  if (const auto casualty = workers_.casualty()) {
    answer.worker = {"worker_died", *casualty,
                     "See the workers' log in the result folder's logs/, and dmesg for a lack of memory."};
  }
  const std::string remedy = "See the broker's log in the result folder's logs/.";
  // Its keeper tidies up before it ends too.
  const auto patience = std::ranges::any_of(broker_processes_, is_ending) ? time_to_end : 0ns;
  if (broker_ != nullptr && !broker_->alive(patience)) {
    answer.broker = {"broker_died", "the private broker ended; its log ends:\n" + broker_->log_tail(),
                     remedy};
  } else if (std::ranges::any_of(broker_processes_, is_stopped)) {
    answer.broker = {"broker_frozen", "the private broker is frozen by a stop signal", remedy};
  }
  return answer;
}

Finish::Answer Crew::follow(const Finish& order) {
  dismiss(order.patience);
  Finish::Answer answer{accounts_, static_cast<bool>(std::exchange(idle_hold_, {})),
                        watchdog_ ? watchdog_->fired_at() : std::nullopt, workers_.logs(),
                        recording_.news(true)};
  watchdog_.reset();
  return answer;
}

void Crew::dismiss(Duration patience) {
  if (std::exchange(dismissed_, true)) return;
  recording_.control().command = Command::leave;
  workers_.dismiss(patience);
  for (const pid_t process : broker_processes_) schedule_process(process, std::nullopt);
  lease_.reset();
  if (adapter_.sweep != nullptr && !seats_.empty()) adapter_.sweep();
}

}  // namespace mwbench
