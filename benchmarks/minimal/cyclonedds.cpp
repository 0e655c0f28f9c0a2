#include "cyclonedds/participant.hpp"
#include "dds_loop.hpp"

namespace {

using namespace mwbench;
using namespace mwbench::cyclone;

void loop(const minimal::Arguments& arguments) {
  Participant participant(minimal::dds_session(arguments), minimal::dds_role(arguments));
  const auto reader = participant.make_reader(minimal::dds_topic(arguments, !arguments.ping));
  const auto writer = participant.make_writer(minimal::dds_topic(arguments, arguments.ping));
  const auto waitset = participant.make_waitset(reader);

  mwbench_Sample received{};
  void* destination = &received;
  dds_sample_info_t info;
  const auto take = [&](Duration patience) {
    return dds_waitset_wait(waitset.get(), nullptr, 0, patience.count()) > 0 &&
           dds_take(reader.get(), &destination, &info, 1, 1) == 1 && info.valid_data;
  };
  const std::vector<std::byte> message(arguments.size);
  const auto sent = sample_of(message);
  const auto write = [&] {
    while (dds_write(writer.get(), arguments.ping ? &sent : &received) == DDS_RETCODE_TIMEOUT) continue;
  };
  minimal::dds_loop(arguments, write, take);
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
