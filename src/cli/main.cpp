#include <csignal>
#include <cstdio>

#include "cli/command.hpp"
#include "cli/parser.hpp"
#include "host/host_service.hpp"
#include "host/keeper.hpp"
#include "report/text_table.hpp"
#include "scenario/passwords.hpp"
#include "scenario/registry.hpp"
#include "worker/worker.hpp"

namespace mwbench {
namespace {

int run_program(int argc, char** argv) {
  // A closed pipe is an error to handle, with results still to be saved.
  std::signal(SIGPIPE, SIG_IGN);
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 1 && words[0] == "worker") return work(built_registry());
  if (words.size() == 1 && words[0] == "host") return serve_as_host(built_registry());
  if (words.size() >= 3 && words[0] == "keep") return keep(words[1], {words.begin() + 2, words.end()});
  return dispatch(argc, argv);
}

int complain(const std::exception& error, int status) {
  std::fprintf(stderr, "error: %s\n", printable(without_url_passwords(error.what())).c_str());
  return status;
}

}  // namespace
}  // namespace mwbench

int main(int argc, char** argv) {
  using namespace mwbench;
  try {
    return run_program(argc, argv);
  } catch (const ClosedOutput&) {
    return exit_interrupted + SIGPIPE;
  } catch (const UsageError& error) {
    return complain(error, exit_bad_input);
  } catch (const std::exception& error) {
    return complain(error, exit_trial_failed);
  }
}
