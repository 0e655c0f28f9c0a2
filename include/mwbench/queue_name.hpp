#pragma once

#include <string>

#include "mwbench/transport.hpp"

namespace mwbench {

/// What `queue=NAME` calls the queue of `topic`: NAME for the first pair's data, and otherwise
/// NAME_reply_0_0, NAME_data_1 and so on.
inline std::string queue_name(const Options& options, const Topic& topic) {
  return options.text("queue") + (topic.purpose == "data_0" ? "" : "_" + topic.purpose);
}

}  // namespace mwbench
