// ADDRESS is a free port. Each side binds a SUB socket, and the first message says where the other one is.

#include "loop.hpp"
#include "zeromq/sockets.hpp"

namespace {

void loop(const minimal::Arguments& arguments) {
  using namespace mwbench;
  const auto settings = zeromq::SocketSettings::from({}, {.max_size = arguments.size});
  zmq::context_t context;
  auto in = zeromq::make_socket(context, zmq::socket_type::sub, settings);
  auto out = zeromq::make_socket(context, zmq::socket_type::xpub, settings);
  in.set(zmq::sockopt::subscribe, "");
  in.bind("tcp://127.0.0.1:" + (arguments.ping ? "*" : arguments.address));

  zmq::message_t message;
  const auto receive = [&](zmq::socket_t& socket) {
    if (!socket.recv(message)) throw std::runtime_error("nothing arrived");
  };
  // Anything sent before the subscription arrives would be dropped.
  const auto connect = [&](const std::string& address) {
    out.connect(address);
    receive(out);
  };

  if (arguments.ping) {
    connect("tcp://127.0.0.1:" + arguments.address);
    out.send(zmq::buffer(in.get(zmq::sockopt::last_endpoint)));
    receive(in);
    const std::string payload(arguments.size, 'x');
    minimal::print_median(arguments, [&] {
      out.send(zmq::buffer(payload));
      receive(in);
    });
    return;
  }
  minimal::announce_ready();
  receive(in);
  connect(message.to_string());
  while (true) {
    out.send(message, zmq::send_flags::none);
    receive(in);
  }
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
