#include "server/gateway/tenants_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "absl/strings/str_replace.h"
#include "server/gateway/options.h"
#include "tests/support/long_run.h"

namespace gpuwire::gateway {
namespace {

using enum Resource;
using testing::ElementsAre;
using testing::HasSubstr;

const ServerFacts kServer = {.gpus = 2, .session_memory_limit = 77, .checks_certificates = true};
const std::string kHash(64, 'a');
const std::string kFile = R"(# Two teams.
tenant {
  name: "vision"
  token_sha256: ")" + kHash +
                          R"("
  certificate_name: "spiffe://example/vision"
  gpus: [1]
  # All of its sessions.
  limits { device_memory: "2GiB" pinned_memory: "1 GB" handles: 9 sessions: 3 }
  session_limits { device_memory: "1GiB" queued_bytes: "64MiB" gpu_count: 1 }
}
tenant { name: "ops" admin: true }
)";

TEST(ParseTenants, ReadsEverySettingWhateverEndsTheLines) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const auto tenants = ParseTenants(absl::StrReplaceAll(kFile, {{"\n", end}}), kServer);
    ASSERT_TRUE(tenants.ok()) << tenants.status();
    ASSERT_EQ(tenants->size(), 2);
    const TenantSettings& vision = tenants->front();
    EXPECT_THAT(vision.token_hashes, ElementsAre(kHash));
    EXPECT_THAT(vision.certificate_names, ElementsAre("spiffe://example/vision"));
    EXPECT_THAT(vision.gpus, ElementsAre(1));
    EXPECT_EQ(vision.gpu_count, 1);
    EXPECT_FALSE(vision.admin);
    EXPECT_THAT(vision.limits.values, ElementsAre(2ULL << 30, 1'000'000'000, 9, kNoLimit, 3));
    EXPECT_EQ(vision.session_limits[kDeviceMemory], 1 << 30);
    EXPECT_EQ(vision.session_limits[kQueuedBytes], 64 << 20);

    const TenantSettings& ops = tenants->back();
    EXPECT_TRUE(ops.admin);
    EXPECT_THAT(ops.gpus, ElementsAre(0, 1));
    EXPECT_THAT(ops.limits.values, ElementsAre(kNoLimit, kNoLimit, kNoLimit, kNoLimit, 64));
    EXPECT_THAT(ops.session_limits.values,
                ElementsAre(77, kNoLimit, 1'000'000, 256 << 20, kNoLimit));
  }
}

TEST(ParseTenants, NamesTheLineAndTheCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"gpus:", "gpu:", "line 6: Message type"},
      {"[1]", "[0, 2]", "line 6: gpus: there is no GPU 2"},
      {"[1]", "[1, 1]", "line 6: gpus: 1 is there twice"},
      {"\"2GiB\"", "\"2G\"", "line 8: device_memory: \"2G\" is not a size"},
      {"\"2GiB\"", "\"\"", "line 8: device_memory"},
      {"handles: 9", "handles: -9", "line 8"},
      {"sessions: 3", "queued_bytes: '1MiB'", "line 8: queued_bytes: it is less than the 64MiB"},
      {"64MiB", "1MiB", "line 9: queued_bytes: it must be at least"},
      {"gpu_count: 1", "sessions: 1", "line 9: sessions: it belongs in limits"},
      {"gpu_count: 1", "gpu_count: 0", "line 9: gpu_count"},
      {kHash, "gpuwire_" + kHash, "line 4: token_sha256: it must be the 64"},
      {"\"ops\"", "\"vision\"", "line 11: name: line 3 has the same"},
      {"\"ops\"", "\"o p\"", "line 11: name"},
      {"name: \"ops\"", "", "line 11: name"},
      {"admin: true", "token_sha256: '" + std::string(64, 'A') + "'", "line 4 has the same"},
      {kFile, "# Nobody.", "no tenant"},
  };
  for (const auto& [good, bad, message] : cases) {
    EXPECT_THAT(ParseTenants(absl::StrReplaceAll(kFile, {{good, bad}}), kServer).status().message(),
                HasSubstr(message));
  }
  EXPECT_THAT(ParseTenants(kFile, {.gpus = 2}).status().message(),
              HasSubstr("line 5: certificate_name: it needs the server's --tls_client_ca"));
}

std::string Mutated(std::string text, std::mt19937_64& random, const std::string& token) {
  const std::vector<std::string> pieces = {"{",
                                           "}",
                                           "[",
                                           "]",
                                           "\"",
                                           "'",
                                           "#",
                                           "\n",
                                           "\r",
                                           "\\",
                                           "-",
                                           "0",
                                           ":",
                                           ",",
                                           "<",
                                           "\xff",
                                           "18446744073709551616",
                                           "gpus: 0",
                                           "limits {}",
                                           "admin: true",
                                           "TiB",
                                           " " + token + " "};
  for (size_t count = 1 + (random() % 4); count > 0; --count) {
    const size_t at = random() % (text.size() + 1);
    const std::string choices[] = {"", pieces[random() % pieces.size()],
                                   text.substr(random() % (text.size() + 1), random() % 120),
                                   std::string(1, static_cast<char>(random()))};
    text.replace(at, random() % 2 * (random() % 12), choices[random() % 4]);
  }
  return text;
}

void ExpectSound(const std::vector<TenantSettings>& tenants) {
  std::set<std::string> seen;
  for (const TenantSettings& tenant : tenants) {
    EXPECT_THAT(tenant.name, testing::MatchesRegex("[-A-Za-z0-9_.]+"));
    EXPECT_TRUE(seen.insert("name " + tenant.name).second);
    for (const std::string& hash : tenant.token_hashes) {
      EXPECT_TRUE(hash.size() == 64 && seen.insert(hash).second);
    }
    EXPECT_THAT(tenant.gpus,
                testing::AllOf(testing::Not(testing::IsEmpty()), testing::IsSubsetOf({0U, 1U})));
    EXPECT_GT(tenant.gpu_count, 0);
    EXPECT_GE(tenant.limits[kQueuedBytes], tenant.session_limits[kQueuedBytes]);
  }
}

TEST(ParseTenants, Fuzz) {
  const test::LongRun run(10'000);
  const std::string token = "gpuwire_" + std::string(64, 'e');
  int accepted = 0;
  int seed = 0;
  for (; !HasFailure() && run.Wants(seed); ++seed) {
    std::mt19937_64 random(seed);
    const std::string text = Mutated(kFile, random, token);
    SCOPED_TRACE(text);
    const auto tenants = ParseTenants(text, kServer);
    accepted += tenants.ok() ? 1 : 0;
    if (tenants.ok()) {
      ExpectSound(*tenants);
    } else {
      const std::string message(tenants.status().message());
      EXPECT_TRUE(message.starts_with("line ") || message == "it has no tenant") << message;
      EXPECT_EQ(message.find(token.substr(8, 24)), std::string::npos) << message;
      EXPECT_EQ(message.find('\n'), std::string::npos) << message;
    }

    Options options;
    options.listen = Mutated(seed % 2 == 0 ? "10.0.0.1:7447" : "[fe80::2]:1", random, token);
    if (CheckAccess(options).ok()) {
      EXPECT_THAT(options.listen, testing::ContainsRegex("^\\[?(127\\.|[0:]*:0*1\\])"));
    }
    EXPECT_NE(ParseSize(Mutated("256MiB", random, token)).value_or(1), 0);
  }
  EXPECT_GT(accepted, seed / 50);
  RecordProperty("inputs", seed);
}

}  // namespace
}  // namespace gpuwire::gateway
