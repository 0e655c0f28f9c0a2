#include "cli/dry_run.hpp"
#include "cli/progress.hpp"
#include "cli/run_output.hpp"
#include "report/text_table.hpp"
#include "runner/interrupt.hpp"
#include "runner/preflight.hpp"
#include "runner/resume.hpp"
#include "runner/runner.hpp"

namespace mwbench {
namespace {

int exit_status_of(const Summary& summary) {
  if (stop_signal() != 0) return exit_interrupted + stop_signal();
  int status = exit_success;
  for (const auto& trial : summary.trials) {
    if (trial.status == Status::failed || trial.status == Status::lossy) return exit_trial_failed;
    for (const auto& check : trial.budget) {
      if (check.verdict == Verdict::missed) status = exit_gate_failed;
      if (check.verdict == Verdict::unjudged && status == exit_success) status = exit_unjudged;
    }
  }
  return status;
}

void run_plan(const Plan& plan, Runner runner) {
  Progress progress(plan);
  for (const auto& deployment : plan) {
    if (stop_signal() != 0) return;
    progress.begin(deployment);
    runner.run(deployment, [&](std::string_view activity, double share) { progress.show(activity, share); });
  }
}

int run(const Arguments& arguments) {
  const RunRequest request(arguments, 1);
  auto plan = make_plan(request.scenarios, built_registry(), request.repeats, request.seed, request.hosts);
  if (arguments.is_on("--dry-run")) {
    // It starts no launcher, so it knows nothing of those machines.
    if (!request.hosts.launches())
      check_machine(plan, {request.hosts, plan, built_registry()}, request.strict);
    print(request.json ? plan_as_json(plan, request.format)
                       : plan_as_text(plan, request.format, wants_colour(STDOUT_FILENO)));
    return exit_success;
  }

  Hosts hosts(request.hosts, plan, built_registry());
  check_machine(plan, hosts, request.strict);
  const bool resume = request.existing == ResultFolder::Existing::resume;
  if (!resume) check_disk(plan, request.format, request.out.value_or("mwbench-results"));
  auto fresh = fresh_summary(request, hosts);
  fresh.planned_trials = count_trials(plan);
  fresh.plan_digest = digest_of(plan, request.hosts);
  catch_stop_signals();
  ResultFolder folder(request.out, request.existing, request.format, fresh);
  if (resume) plan = unfinished_part(plan, fresh, folder);
  run_plan(plan, {folder, hosts, request.strict});
  if (!plan.empty() || !has_current_report(folder.path() / "summary.json")) save_results(folder);
  print_results(folder, request.json);
  return exit_status_of(folder.summary());
}

}  // namespace

Subcommand run_subcommand() {
  const auto flags =
      run_flags({{"--dry-run", "", "Print the trials and an estimate of time and disk, and start nothing"},
                 {"--resume", "", "Finish the interrupted run in --out"}});
  return {
      .name = "run",
      .summary = "Run scenarios on transports, and save every sample",
      .operand = "SCENARIO",
      .operand_help = "Shipped names (see mwbench list) or JSON files",
      .least_operands = 1,
      .most_operands = any_number,
      .flags = flags,
      .examples = {"mwbench run ping-pong -t fastdds,mqtt,rabbitmq",
                   "mwbench run size-sweep --size 64..2MiB --rate 100 -t fastdds,path=shm,fastdds,path=udp",
                   "mwbench run queue-flood -t mqtt,qos=0,url=tcp://127.0.0.1:1883",
                   "mwbench run nightly.json --repeat 10 --budget 'p99<500us,lost=0' --out results",
                   "mwbench run robot -t mqtt --launch 'subscriber=ssh robot' --address broker=10.0.0.1"},
      .run = run};
}

}  // namespace mwbench
