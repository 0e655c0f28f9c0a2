#include "runner/deployment_run.hpp"

#include <fmt/format.h>

#include "runner/interrupt.hpp"
#include "runner/jobs.hpp"

namespace mwbench {
namespace {

constexpr Duration tick_period = 50ms;
/// For one round of news between all hosts.
constexpr Duration relay_period = 10ms;
constexpr int domain_attempts = 100;

BoardNews shifted(BoardNews news, Duration offset) {
  if (news.start != TimePoint()) news.start += offset;
  return news;
}

}  // namespace

DeploymentRun::DeploymentRun(const Deployment& deployment, Hosts& hosts, ShowActivity show)
    : deployment_(deployment),
      hosts_(hosts),
      show_(std::move(show)),
      outcome_{.seating = {deployment, hosts.plan()}},
      jobs_(jobs_for(deployment, seating_, hosts)),
      session_{deployment.variant->options, deployment.workload()},
      secrets_(deployment.variant->secrets()),
      clocks_(hosts) {
  prepare(0);
}

Outcome DeploymentRun::run() {
  try {
    take_hosts();
    seating_.choose_cpus(deployment_, hosts_, prepared_);
    claim_domain();
    take_broker();
    for (const auto& entry : prepared_) {
      hosts_[entry.first].ask(start_order(deployment_, seating_, hosts_, entry.first, session_));
    }
    connect(gather_within_timeout("opening its subscribers"));
    outcome_.add_replies(gather_within_timeout("opening its publisher"), session_.options);
    std::map<std::size_t, Inspect::Answer> inspected;
    for (const auto host : seating_.busy_hosts()) inspected[host] = hosts_[host].ask(Inspect{});
    outcome_.add_processes(inspected, hosts_);
    measure();
    if (auto trouble = diagnose().broker) outcome_.failure = std::move(trouble);
    close();
  } catch (const Interrupted&) {
    outcome_.failure.reset();
  } catch (const HostLost& error) {
    note_lost(error);
  } catch (const std::exception& error) {
    hosts_.local().recording().control().command = Command::leave;
    // A process that is asked to end closes its connections a moment before it does.
    std::this_thread::sleep_for(100ms);
    const auto found = diagnose();
    if (!outcome_.failure) {
      outcome_.failure = found.broker.value_or(found.worker.value_or(Notice{
          "failure", error.what(),
          "Check the transport's options and the result folder's logs/; a slow system may need a longer "
          "--timeout."}));
    }
  }
  outcome_.interrupted = stop_signal() != 0;
  finish();
  if (outcome_.failure) outcome_.failure->message = without_secrets(outcome_.failure->message);
  outcome_.logs = without_secrets(outcome_.logs);
  return outcome_;
}

void DeploymentRun::keep_waiting(std::string_view activity) const {
  throw_if_interrupted();
  show_(activity, 0);
}

void DeploymentRun::prepare(std::size_t host) {
  Prepare order{jobs_};
  for (const auto worker : seating_.workers_on(host)) order.seats.push_back(seating_.seats[worker]);
  auto taken = hosts_[host].ask(order).taken;
  prepared_[host] = std::move(taken);
}

void DeploymentRun::take_hosts() {
  for (const auto host : seating_.busy_hosts()) {
    if (host == 0) continue;
    hosts_.reach(host, [this] { keep_waiting("reaching a host"); });
    prepare(host);
  }
}

void DeploymentRun::claim_domain() {
  // Hosts that share a network also share its claims.
  std::map<std::size_t, std::size_t> claimants;
  for (const auto host : seating_.worker_hosts()) claimants.emplace(hosts_.network_of(host), host);
  for (int attempt = 0; attempt < domain_attempts; ++attempt) {
    ClaimDomain order{.participants = seating_.seats.size()};
    for (const auto& claimant : claimants) {
      order.wanted = hosts_[claimant.second].ask(order).domain;
      if (!order.wanted) break;
    }
    if (!order.wanted) continue;
    session_.private_domain = *order.wanted;
    return;
  }
  throw Failure("no DDS domain from 1 to 100 is free");
}

void DeploymentRun::freeze_brokers() {
  try {
    hosts_[hosts_.plan().broker_host()].ask(UseBroker{});
  } catch (const HostLost&) {
    // Its brokers end with it. If it has workers too, their next order fails the trial.
    return;
  }
}

void DeploymentRun::take_broker() {
  if (!seating_.broker_host) return freeze_brokers();
  const auto host = *seating_.broker_host;
  auto options = session_.options;
  if (seating_.broker_confined) options.values["broker_confined"] = "true";
  const auto broker = hosts_[host].ask(
      UseBroker{jobs_.front().transport, options, hosts_.plan().hosts[host].address_or_loopback()},
      [this] { keep_waiting("starting the broker"); });
  session_.options.values["url"] = broker.started.url;
  if (!broker.password.empty()) secrets_.push_back(broker.password);
  outcome_.broker = broker.started;
}

Poll::Answer DeploymentRun::poll(std::size_t host, Duration patience) {
  if (host == 0) return hosts_.local().ask(Poll{patience});
  auto& recording = hosts_.local().recording();
  const auto offset = clocks_.latest_offset(host);
  auto answer = hosts_[host].ask(Poll{patience, shifted(recording.news(false), offset)});
  recording.merge(shifted(answer.news.value(), -offset));
  return answer;
}

std::vector<Reply> DeploymentRun::gather(std::string_view activity, const std::function<bool()>& tick) {
  const auto patience = prepared_.size() == 1 ? tick_period : relay_period / std::ssize(prepared_);
  std::vector<Reply> replies(seating_.seats.size());
  while (true) {
    const bool patient = tick();
    const auto round_end = Clock::now() + patience * std::ssize(prepared_);
    std::string awaited;
    for (const auto& entry : prepared_) {
      auto answer = poll(entry.first, patient ? patience : 0ns);
      if (awaited.empty()) awaited = answer.awaited;
      if (!answer.replies) continue;
      const auto workers = seating_.workers_on(entry.first);
      for (std::size_t i = 0; i < workers.size(); ++i) replies[workers[i]] = std::move(answer.replies->at(i));
    }
    if (awaited.empty()) return replies;
    if (!patient) throw Failure(fmt::format("{} stopped responding while {}", awaited, activity));
    if (prepared_.size() > 1) std::this_thread::sleep_until(round_end);
  }
}

Duration DeploymentRun::crowd_allowance() const { return std::ssize(seating_.seats) * 100ms; }

std::vector<Reply> DeploymentRun::gather_within_timeout(std::string_view activity) {
  // Starting a library is not silence, so a short timeout does not cut it off.
  const auto deadline =
      Clock::now() + std::max<Duration>(deployment_.method().timeout, 4s) + grace / 2 + 5 * crowd_allowance();
  return gather(activity, [&] {
    keep_waiting("connecting");
    return Clock::now() < deadline;
  });
}

void DeploymentRun::connect(const std::vector<Reply>& bound) {
  for (const auto host : seating_.busy_hosts()) {
    Connect order;
    for (const auto worker : seating_.workers_on(host)) {
      order.addresses.push_back(addresses_for(seating_.seats[worker], deployment_, seating_, bound));
    }
    hosts_[host].ask(order);
  }
}

void DeploymentRun::measure() {
  auto& control = hosts_.local().recording().control();
  clocks_.read_closely(seating_.busy_hosts());
  for (const auto host : seating_.busy_hosts()) hosts_[host].ask(Advance{});
  auto deadline = TimePoint::max();
  gather("measuring", [&] {
    clocks_.keep_watch();
    const auto now = Clock::now();
    if (auto running = Command::run; stop_signal() != 0) {
      if (control.command.compare_exchange_strong(running, Command::stop_sending)) deadline = now + 2 * grace;
    }
    if (control.leaving()) deadline = std::min(deadline, now + grace + crowd_allowance());
    const bool started = control.start.load() != TimePoint();
    show_(started ? "measuring" : "warming up", started ? share_measured() : 0);
    return now < deadline;
  });
  measured_until_ = Clock::now();
  // So that every host has heard of the end before it closes its accounts.
  for (const auto& entry : prepared_) poll(entry.first, 0ns);
  clocks_.read_closely(seating_.busy_hosts());
}

double DeploymentRun::share_measured() const {
  const auto& recording = hosts_.local().recording();
  double least = 1;
  for (const auto& job : jobs_) {
    const auto time = job.settings.time_of(job.settings.length);
    const double steps = time
                             ? to_seconds(Clock::now() - recording.control().start.load()) / to_seconds(*time)
                             : static_cast<double>(recording.board(job.stream).departures(0).state.written) /
                                   static_cast<double>(*job.settings.length.count);
    least = std::min(least, steps / static_cast<double>(job.sizes.size()));
  }
  return std::max(0.0, least);
}

void DeploymentRun::close() {
  const auto deadline = Clock::now() + grace + crowd_allowance();
  try {
    for (const auto host : seating_.busy_hosts()) hosts_[host].ask(Advance{});
    gather("closing", [&] { return Clock::now() < deadline; });
  } catch (const HostLost&) {
    throw;
  } catch (const Failure&) {
    // The measuring is whole, however a library takes its leave.
    return;
  }
}

void DeploymentRun::note_lost(const HostLost& error) {
  if (outcome_.failure && outcome_.failure->code == "host_lost") return;
  outcome_.failure = {
      "host_lost",
      fmt::format("{}\nWhat its workers recorded is missing from the counts and samples.", error.what()),
      "Check the link and the launcher. Its workers and brokers end by themselves."};
}

void DeploymentRun::on_each_host(const std::function<void(std::size_t)>& action) {
  for (const auto& entry : prepared_) {
    try {
      if (hosts_[entry.first].reachable()) action(entry.first);
    } catch (const HostLost& error) {
      note_lost(error);
    } catch (const Failure& error) {
      if (!outcome_.failure)
        outcome_.failure = {"failure", error.what(), "Check the free space on each host."};
    }
  }
}

Diagnose::Answer DeploymentRun::diagnose() {
  Diagnose::Answer found;
  on_each_host([&](std::size_t host) {
    const auto answer = hosts_[host].ask(Diagnose{});
    if (!found.broker) found.broker = answer.broker;
    if (!found.worker) found.worker = answer.worker;
  });
  return found;
}

void DeploymentRun::finish() {
  auto& recording = hosts_.local().recording();
  const bool troubled = outcome_.failure || outcome_.interrupted;
  std::map<std::size_t, Finish::Answer> endings;
  on_each_host([&](std::size_t host) {
    auto ending = hosts_[host].ask(Finish{troubled ? 1s : grace + crowd_allowance()});
    if (ending.priority_ended) *ending.priority_ended -= clocks_.latest_offset(host);
    recording.merge(shifted(ending.news, -clocks_.latest_offset(host)));
    endings[host] = std::move(ending);
  });
  clocks_.settle(measured_until_.value_or(Clock::now()));
  auto unfetched = seating_.worker_hosts();
  on_each_host([&](std::size_t host) {
    if (host != 0) fetch_logs(host);
    std::erase(unfetched, host);
  });
  outcome_.logs_complete = unfetched.empty();
  outcome_.add_endings(endings, measured_until_.has_value(), hosts_);
  outcome_.add_hosts(deployment_, hosts_, clocks_);
  outcome_.foreign_messages = recording.foreign_messages();
  outcome_.recorder_held_up = recording.held_up();
}

void DeploymentRun::fetch_logs(std::size_t host) {
  auto& recording = hosts_.local().recording();
  for (std::size_t log = 0; log < recording.log_count(); ++log) {
    if (seating_.host_of(recording.writer_of(log)) != host) continue;
    LogPart part;
    for (std::uint64_t offset = 0; !part.last; offset += part.records.size()) {
      show_("fetching samples", 1);
      part = hosts_[host].ask(Fetch{log, offset});
      recording.add_part(log, part);
    }
  }
  hosts_[host].ask(Forget{});
}

std::vector<StreamLogs> DeploymentRun::collect() {
  return hosts_.local().recording().collect(
      [this](const Seat& seat) -> const ClockFit& { return clocks_.fit_of(seating_.host_of(seat)); });
}

std::string DeploymentRun::without_secrets(std::string text) const {
  for (const auto& secret : secrets_) {
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3)) {
      text.replace(at, secret.size(), "***");
    }
  }
  return text;
}

}  // namespace mwbench
