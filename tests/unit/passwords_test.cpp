#include "scenario/passwords.hpp"

#include <gmock/gmock.h>

#include "scenario/variant.hpp"

namespace mwbench {
namespace {

TEST(Passwords, AreNoPartOfALabel) {
  const auto variant = parse_variants("mqtt,url=tcp://ann:s%33cret@127.0.0.1:1883", built_registry()).at(0);
  EXPECT_EQ(variant.label, "mqtt,url=tcp://ann:***@127.0.0.1:1883");
  EXPECT_THAT(variant.secrets(), testing::ElementsAre("s%33cret", "s3cret"));
}

TEST(Passwords, AreMaskedInEveryUrlThatATextQuotes) {
  for (const auto& [text, masked] :
       Properties{{R"(no "amqp://ann:p@ss@host/" here)", R"(no "amqp://ann:***@host/" here)"},
                  {R"(no "tcp://host:1?jms.password=pw"; use)", R"(no "tcp://host:1?jms.password=***"; use)"},
                  {"a://u:1@h or b://h?Token=2&x=3", "a://u:***@h or b://h?Token=***&x=3"},
                  {"tcp://ann@host:1 or mqtt://", "tcp://ann@host:1 or mqtt://"},
                  {"a://u:" + std::string(1 << 20, 'x') + "@h b", "a:*** b"}}) {
    EXPECT_EQ(without_url_passwords(text), masked);
  }
}

}  // namespace
}  // namespace mwbench
