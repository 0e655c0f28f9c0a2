#include "worker/inbox.hpp"
#include "worker/role.hpp"

namespace mwbench {
namespace {

std::vector<LogPlace> arrival_logs(const Node& node) {
  std::vector<LogPlace> logs;
  logs.reserve(node.job.settings.publishers);
  for (std::size_t publisher = 0; publisher < node.job.settings.publishers; ++publisher) {
    logs.push_back(node.board.arrivals(node.job.source(publisher), node.job.seat.index));
  }
  return logs;
}

class SubscriberRole final : public Role {
 public:
  explicit SubscriberRole(Node& node)
      : node_(node),
        job_(node.job),
        pattern_(job_.seed, job_.settings.verify ? job_.workload.max_size : 0),
        echoer_(node),
        inbox_(node, arrival_logs(node), pattern_, job_.settings.echo() ? &echoer_ : nullptr, nullptr) {}

  std::vector<std::string> bind(Transport& transport) override {
    subscriber_ = transport.open_subscriber(data_topic(job_));
    if (job_.session.options.listener()) subscriber_->listen(inbox_);
    return {subscriber_->address()};
  }

  void connect(Transport& transport, const std::vector<std::string>& addresses) override {
    if (!job_.settings.echo()) return;
    publisher_ = transport.open_publisher(reply_topic(job_, job_.seat.index), addresses);
    echoer_.connect(*publisher_);
  }

  void run(Accountant* /*accountant*/) override {
    const bool listener = job_.session.options.listener();
    auto last_active = Clock::now();
    while (!node_.control.leaving()) {
      if (listener) echoer_.echo_deferred();
      const bool received = !listener && inbox_.receive_from(*subscriber_);
      const auto now = received ? inbox_.last_stamp() : Clock::now();
      node_.dead_man.feed(now);
      const bool suspicious = !received && now - last_active > suspicious_silence;
      if (suspicious && publisher_ && !listener) publisher_->flush(0ns);
      if (received || suspicious) last_active = now;
    }
  }

  void close_subscribers() override { subscriber_.reset(); }

 private:
  Node& node_;
  const Job& job_;
  Payload pattern_;
  Echoer echoer_;
  Inbox inbox_;
  std::unique_ptr<Publisher> publisher_;
  std::unique_ptr<Subscriber> subscriber_;
};

}  // namespace

std::unique_ptr<Role> make_subscriber_role(Node& node) { return std::make_unique<SubscriberRole>(node); }

}  // namespace mwbench
