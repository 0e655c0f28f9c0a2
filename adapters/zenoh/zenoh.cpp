#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>

#include "inbox.hpp"
#include "mwbench/socket.hpp"
#include "mwbench/stream_settings.hpp"
#include "peer.hpp"
#include "pool.hpp"
#include "settings.hpp"

namespace mwbench::zen {
namespace {

constexpr std::size_t inbox_bytes = 1 << 20;
/// As long as congestion control `DROP` waits for room in a queue.
constexpr Duration wait_before_drop = 1ms;

/// A publisher or subscriber, which can move to another session until messages flow.
class Endpoint {
 public:
  virtual void declare(const Peer& peer) = 0;
  virtual void undeclare() = 0;

 protected:
  ~Endpoint() = default;
};

/// Where Zenoh's threads leave a subscriber's messages. A call can outlast the subscriber.
class Receiver {
 public:
  Receiver(std::size_t most_bytes, bool shared) : inbox(most_bytes, shared), shared_(shared) {}

  void accept(const z_loaned_bytes_t* payload) {
    if (!listening_) return inbox.push(payload);
    // The links of several publishers are read by several threads.
    const std::scoped_lock lock(mutex_);
    if (sink_ == nullptr) return;
    if (shared_) return deliver_in_place(payload);
    const auto size = z_bytes_len(payload);
    joined_.clear();
    for_each_slice(payload, [&](Bytes slice) {
      if (slice.size() == size) return sink_->deliver(slice);
      joined_.insert(joined_.end(), slice.begin(), slice.end());
    });
    if (!joined_.empty()) sink_->deliver(joined_);
  }

  void deliver_to(Sink* sink) {
    const std::scoped_lock lock(mutex_);
    sink_ = sink;
    listening_ = true;
  }

  Inbox inbox;

 private:
  void deliver_in_place(const z_loaned_bytes_t* payload) {
    try {
      sink_->deliver(shared_bytes(payload));
    } catch (const Failure& failure) {
      sink_->fail(failure.what());
    }
  }

  bool shared_;
  std::atomic<bool> listening_ = false;
  std::mutex mutex_;
  Sink* sink_ = nullptr;
  std::vector<std::byte> joined_;
};

/// A closure of Zenoh's that keeps `target` alive until its last call has returned.
template <typename Closure, typename Argument, typename Target, typename Call>
Closure closure_on(std::shared_ptr<Target> target, Call /*call*/) {
  using Held = std::shared_ptr<Target>;
  Closure closure;
  z_closure(
      &closure, +[](Argument* argument, void* held) { Call()(**static_cast<Held*>(held), argument); },
      +[](void* held) { delete static_cast<Held*>(held); }, new Held(std::move(target)));
  return closure;
}

class ZenohSubscriber final : public Subscriber, public Endpoint {
 public:
  // Replies are never held back, or two nodes could each wait in a put for the other to receive.
  ZenohSubscriber(const Topic& topic, std::string address, bool shared)
      : key_(topic.name),
        address_(std::move(address)),
        receiver_(std::make_shared<Receiver>(topic.carries_replies() ? SIZE_MAX : inbox_bytes, shared)) {}
  ~ZenohSubscriber() override {
    receiver_->inbox.close();
    receiver_->deliver_to(nullptr);
  }

  void declare(const Peer& peer) override {
    const auto accept = [](Receiver& receiver, z_loaned_sample_t* sample) {
      receiver.accept(z_sample_payload(sample));
    };
    peer.declare(subscriber_, key_,
                 closure_on<z_owned_closure_sample_t, z_loaned_sample_t>(receiver_, accept));
  }
  void undeclare() override { subscriber_.reset(); }

  bool receive(Sink& sink, Duration patience) override {
    return receiver_->inbox.deliver_one(sink, patience);
  }
  void listen(Sink& sink) override { receiver_->deliver_to(&sink); }
  std::string address() const override { return address_; }

 private:
  std::string key_;
  std::string address_;
  std::shared_ptr<Receiver> receiver_;
  Owned<z_owned_subscriber_t> subscriber_;
};

class ZenohPublisher final : public Publisher, public Endpoint {
 public:
  ZenohPublisher(const Topic& topic, const z_publisher_options_t& options, std::unique_ptr<Pool> pool)
      : key_(topic.name), options_(options), pool_(std::move(pool)) {}

  void declare(const Peer& peer) override {
    peer.declare(publisher_, key_, options_);
    // A put to nobody succeeds. Zenoh reports only changes, so "no match" means that there was one.
    deserted_ = std::make_shared<std::atomic<bool>>(false);
    const auto note = [](std::atomic<bool>& deserted, const z_matching_status_t* status) {
      if (!status->matching) deserted = true;
    };
    auto callback = closure_on<z_owned_closure_matching_status_t, const z_matching_status_t>(deserted_, note);
    must(z_publisher_declare_background_matching_listener(publisher_.loan(), z_move(callback)),
         "watch a publisher's subscribers");
  }
  void undeclare() override { publisher_.reset(); }

  // Zenoh has no put with a time limit, so a congested link holds this call for as long as it lasts.
  bool publish(Bytes message, Duration patience) override {
    if (deserted_->load(std::memory_order_relaxed)) require_subscriber();
    z_owned_bytes_t payload;
    if (pool_) {
      const bool drops = options_.congestion_control == Z_CONGESTION_CONTROL_DROP;
      if (!pool_->fill(payload, message, drops ? wait_before_drop : patience)) return drops;
    } else {
      // The put has copied the bytes by the time it returns.
      auto* const bytes = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(message.data()));
      must(z_bytes_from_static_buf(&payload, bytes, message.size()), "wrap a message");
    }
    must(z_publisher_put(publisher_.loan(), z_move(payload), nullptr), "put a message");
    return true;
  }

 private:
  /// One that left may only have moved to another session.
  void require_subscriber() {
    *deserted_ = false;
    z_matching_status_t status;
    must(z_publisher_get_matching_status(publisher_.loan(), &status), "look for a publisher's subscribers");
    if (!status.matching) throw Failure("the connection to every subscriber broke");
  }

  std::string key_;
  z_publisher_options_t options_;
  /// Only with path=shm.
  std::unique_ptr<Pool> pool_;
  std::shared_ptr<std::atomic<bool>> deserted_;
  Owned<z_owned_publisher_t> publisher_;
};

/// One session. Subscribers of data listen and its publishers connect; replies return over the same links.
class ZenohTransport final : public Transport {
 public:
  explicit ZenohTransport(const Session& session)
      : session_(session),
        shared_(uses_shared_memory(session.options)),
        settings_(session_settings(session.options, session.workload)),
        described_(settings_) {
    if (shared_) prepare_for_pools();
    described_["mode"] = "peer";
    described_["link"] = "tcp";
    described_["path"] = session.options.text("path");
    described_["ZENOH_RUNTIME"] = choose_threads(session.options);
  }

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    if (shared_) mappings_.expect(topic);
    if (!topic.carries_replies() && endpoints_.listen.empty()) listen_on_free_port();
    return add(std::make_unique<ZenohSubscriber>(
        topic, endpoints_.listen.empty() ? "" : *endpoints_.listen.begin(), shared_));
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    if (!topic.carries_replies()) {
      const auto known = endpoints_.connect.size();
      endpoints_.connect.insert(addresses.begin(), addresses.end());
      if (endpoints_.connect.size() > known) reopen();
    }
    const auto options = publisher_options(session_.options, topic.workload);
    describe_stream(described_, topic, zen::describe(options));
    std::unique_ptr<Pool> pool;
    if (shared_) {
      pool = make_pool(topic.workload, mappings_);
      describe_stream(described_, topic, {{"pool_size", std::to_string(pool_size(topic.workload))}});
    }
    return add(std::make_unique<ZenohPublisher>(topic, options, std::move(pool)));
  }

  Properties describe() const override { return described_; }

 private:
  template <typename Opened>
  std::unique_ptr<Opened> add(std::unique_ptr<Opened> endpoint) {
    if (peer_) endpoint->declare(*peer_);
    opened_.push_back(endpoint.get());
    return endpoint;
  }

  /// A session's addresses are fixed when it opens, and a publisher learns its own only later.
  void reopen() {
    for (auto* endpoint : opened_) endpoint->undeclare();
    peer_.emplace(settings_, endpoints_);
    for (auto* endpoint : opened_) endpoint->declare(*peer_);
  }

  /// The C API does not tell which port it got, and another process can take one that was just free.
  void listen_on_free_port() {
    const auto& host = session_.network.address;
    for (int attempts_left = 3;; --attempts_left) {
      const auto port = local_port(bind_socket(host, SOCK_STREAM).get());
      endpoints_.listen = {fmt::format("{}:{}", host, port)};
      try {
        return reopen();
      } catch (const Failure&) {
        if (attempts_left == 0) throw;
      }
    }
  }

  Session session_;
  bool shared_;
  Properties settings_;
  Properties described_;
  Endpoints endpoints_;
  Mappings mappings_;
  std::optional<Peer> peer_;
  /// Used only while opening, before any is destroyed.
  std::vector<Endpoint*> opened_;
};

Traits assess(const Options& options, const Workload& workload) {
  Traits traits{.guarantee = workload.delivery, .crosses_threads = !options.listener()};
  if (uses_shared_memory(options)) {
    traits.zero_copy = true;
    traits.unsupported =
        workload.several_hosts ? "path=shm needs memory that hosts do not share" : pool_obstacle(workload);
    return traits;
  }
  // Zenoh would drop such a message, or close the link, without a word.
  constexpr std::size_t largest_message = (1 << 30) - 1024;
  const bool low_latency = uses_low_latency(options, workload);
  if (const auto largest = low_latency ? largest_unfragmented : largest_message;
      workload.max_size > largest) {
    traits.unsupported =
        fmt::format("zenoh{} carries at most {} B", low_latency ? " with low_latency" : "", largest);
  }
  return traits;
}

}  // namespace
}  // namespace mwbench::zen

namespace mwbench::adapters {

Adapter zenoh() {
  return {.name = "zenoh",
          .summary = "Zenoh by Eclipse, peer to peer over TCP or shared memory",
          .library = "zenoh-c " ZENOH_C,
          .options = {{.name = "path",
                       .kind = OptionKind::choice,
                       .help = "How data travels; with shm, subscribers read the publisher's buffer in place",
                       .fallback = "tcp",
                       .choices = {"tcp", "shm"}},
                      {"express", OptionKind::boolean,
                       "Send each message in a batch of its own; on when tuned, unless they are pipelined"},
                      {"low_latency", OptionKind::boolean,
                       "Write from the caller's thread, with no queue; on when tuned, where it suits"},
                      dispatch_option()},
          .assess = zen::assess,
          .open = open_as<zen::ZenohTransport>,
          .sweep = zen::sweep_pools,
          .abilities = {.fan_in = true, .streams = true, .several_hosts = true}};
}

}  // namespace mwbench::adapters
