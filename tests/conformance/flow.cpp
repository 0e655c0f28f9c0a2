#include "flow.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace mwbench::conformance {
namespace {

std::size_t publisher_of(const Message& message) { return static_cast<unsigned char>(message[0]); }

Message probe_of(std::size_t publisher) { return static_cast<char>(publisher) + Message("a probe"); }

bool publish(Publisher& publisher, Bytes bytes) {
  return eventually([&] { return publisher.publish(bytes, 10ms); });
}

}  // namespace

Message random_message(std::size_t size, std::size_t seed, std::size_t publisher) {
  std::mt19937 random(seed);
  Message message(size, '\0');
  for (char& byte : message) byte = static_cast<char>(random());
  message[0] = static_cast<char>(publisher);
  return message;
}

Reader::Reader(std::unique_ptr<Subscriber> subscriber, bool listener)
    : listener_(listener), subscriber_(std::move(subscriber)) {
  if (listener_) subscriber_->listen(*this);
}

void Reader::start(Duration patience) {
  if (listener_) return;
  thread_ = std::jthread([this, patience](const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) {
        if (paused || !subscriber_->receive(*this, patience)) std::this_thread::sleep_for(100us);
      }
    } catch (const Failure& failure) {
      fail(failure.what());
    }
  });
}

void Reader::close() {
  stop();
  subscriber_.reset();
}

bool Reader::probed_by(std::size_t publisher) {
  const std::scoped_lock lock(mutex_);
  return probed_.contains(publisher);
}

std::size_t Reader::count(std::size_t publisher) {
  const std::scoped_lock lock(mutex_);
  return messages_[publisher].size();
}

std::vector<Message> Reader::messages(std::size_t publisher) {
  const std::scoped_lock lock(mutex_);
  return messages_[publisher];
}

void Reader::deliver(Bytes bytes) {
  Message message(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  try {
    if (echo != nullptr && !publish(*echo, bytes)) fail("a reply was never taken");
  } catch (const Failure& failure) {
    fail(failure.what());
  }
  const auto publisher = publisher_of(message);
  const std::scoped_lock lock(mutex_);
  if (message == probe_of(publisher)) {
    probed_.insert(publisher);
  } else {
    messages_[publisher].push_back(std::move(message));
  }
}

void Reader::fail(const std::string& cause) { ADD_FAILURE() << cause; }

void Flow::send(const Message& message) const {
  if (!publish(*publishers.at(publisher_of(message)), std::as_bytes(std::span(message)))) {
    throw Failure(fmt::format("a message of {} bytes was never taken", message.size()));
  }
}

void Flow::flush(std::size_t publisher) const {
  if (!eventually([&] { return publishers.at(publisher)->flush(10ms); }))
    throw Failure("a flush never ended");
}

void Flow::probe() {
  for (std::size_t publisher = 0; publisher < publishers.size(); ++publisher) {
    const auto probed = [&] {
      return std::ranges::all_of(readers, [&](Reader& reader) { return reader.probed_by(publisher); });
    };
    const bool passed = eventually([&] {
      send(probe_of(publisher));
      flush(publisher);
      return eventually(probed, 20ms);
    });
    if (!passed) throw Failure(fmt::format("no probe of publisher {} passed on every path", publisher));
  }
}

void Flow::expect_delivered_singly(const std::vector<Message>& messages) {
  const auto publisher = publisher_of(messages.front());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    send(messages[i]);
    for (auto& reader : readers) {
      ASSERT_TRUE(eventually([&] { return reader.count(publisher) > i; }))
          << "message " << i << " of publisher " << publisher << ", " << messages[i].size() << " bytes";
    }
  }
  for (auto& reader : readers) EXPECT_TRUE(reader.messages(publisher) == messages);
}

}  // namespace mwbench::conformance
