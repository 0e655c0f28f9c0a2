#include <fastdds/dds/subscriber/SampleInfo.hpp>

#include "dds_loop.hpp"
#include "fastdds/participant.hpp"

namespace {

using namespace mwbench;
using namespace mwbench::fast_dds;

void loop(const minimal::Arguments& arguments) {
  Participant participant(minimal::dds_session(arguments), minimal::dds_role(arguments));
  const auto reader = participant.make_reader(minimal::dds_topic(arguments, !arguments.ping));
  const auto writer = participant.make_writer(minimal::dds_topic(arguments, arguments.ping));

  Sample received;
  api::SampleInfo info;
  const auto take = [&](Duration patience) {
    return reader->wait_for_unread_message(to_time(patience)) &&
           reader->take_next_sample(&received, &info) == codes::RETCODE_OK && info.valid_data;
  };
  const std::vector<std::byte> message(arguments.size);
  Sample sent{message};
  const auto write = [&] {
    while (writer->write(arguments.ping ? &sent : &received, api::HANDLE_NIL) == codes::RETCODE_TIMEOUT)
      continue;
  };
  minimal::dds_loop(arguments, write, take);
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
