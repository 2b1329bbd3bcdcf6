// The rule on where a webhook may call. Nothing here opens a connection.
#include "server/service/notices/destination.h"

#include <gtest/gtest.h>

namespace fabscope::testing {
namespace {

TEST(DestinationTest, OnlyGlobalAddressesArePublic) {
  for (const char* address : {"0.0.0.0",
                              "10.255.255.255",
                              "100.64.0.0",
                              "100.127.255.255",
                              "127.0.0.1",
                              "127.9.9.9",
                              "169.254.0.1",
                              "172.16.0.0",
                              "172.31.255.255",
                              "192.168.1.1",
                              "198.19.0.1",
                              "224.0.0.1",
                              "255.255.255.255",
                              "::",
                              "::1",
                              "fe80::1",
                              "fe80::1%eth0",
                              "fc00::1",
                              "fd00::5",
                              "fec0::1",
                              "ff02::1",
                              "::ffff:10.0.0.1",
                              "::ffff:7f00:1",
                              "::10.0.0.1",
                              "64:ff9b::a00:1",
                              "64:ff9b:1::1",
                              "2002:a00:1::1",
                              "2001::1",
                              "",
                              "localhost"})
    EXPECT_FALSE(IsPublicAddress(address)) << address;
  for (const char* address :
       {"9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "169.253.255.255",
        "169.255.0.0", "172.15.255.255", "172.32.0.0", "192.169.0.0", "223.255.255.255", "2600::1",
        "::ffff:11.0.0.1", "64:ff9b::b00:1"})
    EXPECT_TRUE(IsPublicAddress(address)) << address;
}

TEST(DestinationTest, AUrlIsRefusedInEverySpellingOfAPrivateAddress) {
  for (const char* url :
       {"https://127.0.0.1/SECRET", "https://LOCALHOST:8/SECRET", "https://a.localhost/SECRET",
        "https://2130706433/SECRET", "https://0x7f.1/SECRET", "https://[::1]/SECRET",
        "https://[::ffff:10.0.0.1]/SECRET", "https://chat.example.com@10.0.0.1/SECRET",
        "http://chat.example.com/SECRET", "file:///SECRET", "ftp://chat.example.com/SECRET",
        "chat.example.com/SECRET", "https://chat.example.com/SECRET\r\nA: b"}) {
    const absl::StatusOr<Destination> destination = DestinationOf(url, {"other.example.com"});
    ASSERT_FALSE(destination.ok()) << url;
    EXPECT_EQ(destination.status().ToString().find("SECRET"), std::string::npos) << url;
  }
  EXPECT_FALSE(DestinationOf("https://chat.example.com/x", {}).value().is_allowed);
}

TEST(DestinationTest, AnAllowedHostIsAllowedByItsNameAndPortAlone) {
  EXPECT_TRUE(DestinationOf("http://Chat.Internal:8065/x", {"chat.internal"}).value().is_allowed);
  EXPECT_TRUE(DestinationOf("http://[::1]:9/x", {"::1"}).ok());
  EXPECT_TRUE(DestinationOf("http://10.0.0.1/x", {"10.0.0.1:80"}).ok());
  EXPECT_FALSE(DestinationOf("http://10.0.0.1:81/x", {"10.0.0.1:80"}).ok());
  EXPECT_FALSE(DestinationOf("http://10.0.0.12/x", {"10.0.0.1"}).ok());
}

}  // namespace
}  // namespace fabscope::testing
