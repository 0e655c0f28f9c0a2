#include "worker/messages_json.hpp"

namespace mwbench {

template bool Channel::send(const Jobs&);
template bool Channel::send(const Peers&);
template bool Channel::send(const Reply&);
template bool Channel::send(const Proceed&);
template std::optional<Jobs> Channel::receive(const std::function<void()>&);
template std::optional<Peers> Channel::receive(const std::function<void()>&);
template std::optional<Reply> Channel::receive(const std::function<void()>&);
template std::optional<Proceed> Channel::receive(const std::function<void()>&);

}  // namespace mwbench
