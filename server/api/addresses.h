// Where the server listens, and how.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fabscope {

// Both in PEM.
struct TlsIdentity {
  static absl::StatusOr<TlsIdentity> Read(const std::string& certificate_path,
                                          const std::string& key_path);

  std::string certificates;
  std::string key;
};

struct ListenAddress {
  // Reads HOST:PORT.
  static absl::StatusOr<ListenAddress> Parse(std::string_view text);

  std::string Text() const;
  bool IsLoopback() const;

  // Numeric, and without brackets.
  std::string host;
  uint16_t port = 0;
  std::optional<TlsIdentity> tls;
};

// Refuses what a page of another site makes a browser send. Takes the Host and Origin headers.
absl::Status CheckOrigin(std::string_view host, std::string_view origin);

}  // namespace fabscope
