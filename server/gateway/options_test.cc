#include "server/gateway/options.h"

#include <gtest/gtest.h>

namespace gpuwire::gateway {
namespace {

TEST(ParseSize, ReadsBinaryAndDecimalUnits) {
  EXPECT_EQ(ParseSize("256MiB").value_or(0), 256 << 20);
  EXPECT_EQ(ParseSize(" 2 gib ").value_or(0), 2ULL << 30);
  EXPECT_EQ(ParseSize("3MB").value_or(0), 3'000'000);
  EXPECT_EQ(ParseSize("4096").value_or(0), 4096);
}

TEST(ParseSize, RefusesWhatItWouldHaveToGuess) {
  for (const char* text : {"MiB", "0", "-1", "1.5GiB", "1,024", "256M", "99999999TiB"}) {
    EXPECT_FALSE(ParseSize(text).ok()) << text;
  }
}

absl::Status Check(const char* address, bool tls = false, bool tenants = false,
                   bool insecure = false) {
  Options options;
  options.listen = address;
  if (tls) options.tls_cert = options.tls_key = "file";
  if (tenants) options.tenants = "file";
  options.insecure = insecure;
  return CheckAccess(options);
}

TEST(CheckAccess, LoopbackAndUnixSocketsNeedNothing) {
  for (const char* address : {"127.0.0.1:7447", "127.8.9.1:0", "localhost:1", "[::1]:65535",
                              "unix:/run/gpuwire:1", "unix:///run/gpuwire", "unix:here"}) {
    EXPECT_TRUE(Check(address).ok()) << address;
  }
}

TEST(CheckAccess, OtherAddressesNeedTlsAndTenantsOrInsecure) {
  for (const char* address : {"0.0.0.0:1", "[::]:1", "127.example:1"}) {
    for (int bits = 0; bits < 8; ++bits) {
      EXPECT_EQ(Check(address, bits & 1, bits & 2, bits & 4).ok(), bits >= 3) << address << bits;
    }
  }
}

TEST(CheckAccess, RefusesWhatIsNoAddress) {
  const std::string too_long = "unix:/" + std::string(107, 'x');
  for (const char* address : {":1", "127.0.0.1", "::1:1", "127.0.0.1:65536",
                              "unix:", "unix://host/x", too_long.c_str()}) {
    EXPECT_FALSE(Check(address, true, true, true).ok()) << address;
  }
}

}  // namespace
}  // namespace gpuwire::gateway
