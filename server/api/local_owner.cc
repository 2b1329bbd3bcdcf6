#include "server/api/local_owner.h"

#include <array>
#include <random>

#include <absl/strings/str_replace.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include "base/file_descriptor.h"
#include "base/text.h"

namespace fabscope {
namespace {

// The messages of sock_diag(7).
struct SocketQuestion {
  nlmsghdr header;
  inet_diag_req_v2 socket;
};

struct SocketAnswer {
  nlmsghdr header;
  inet_diag_msg socket;
};

std::optional<SocketQuestion> QuestionAbout(const ListenAddress& own_end,
                                            const ListenAddress& far_end) {
  SocketQuestion question{};
  question.header.nlmsg_len = sizeof(question);
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  const uint8_t family = Contains(own_end.host, ":") ? AF_INET6 : AF_INET;
  question.socket.sdiag_family = family;
  question.socket.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.socket.id;
  id.idiag_sport = htons(own_end.port);
  id.idiag_dport = htons(far_end.port);
  std::ranges::fill(id.idiag_cookie, INET_DIAG_NOCOOKIE);
  if (inet_pton(family, own_end.host.c_str(), id.idiag_src) != 1) return std::nullopt;
  if (inet_pton(family, far_end.host.c_str(), id.idiag_dst) != 1) return std::nullopt;
  return question;
}

std::optional<uid_t> OwnerOfSocket(const SocketQuestion& question) {
  const FileDescriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (send(kernel.number(), &question, sizeof(question), 0) < 0) return std::nullopt;
  SocketAnswer answer{};
  const ssize_t size = recv(kernel.number(), &answer, sizeof(answer), MSG_DONTWAIT);
  if (size != sizeof(answer) || answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return std::nullopt;
  // Without such a connection, Linux answers with a socket that listens on the port.
  if (answer.socket.id.idiag_dport != question.socket.id.idiag_dport) return std::nullopt;
  // A socket that its program has closed has no inode, and shows as root's.
  if (answer.socket.idiag_inode == 0) return std::nullopt;
  return answer.socket.idiag_uid;
}

}  // namespace

bool IsOwnersConnection(const ListenAddress& peer, const ListenAddress& server) {
  const std::optional<SocketQuestion> question = QuestionAbout(peer, server);
  const std::optional<uid_t> account = question ? OwnerOfSocket(*question) : std::nullopt;
  return account && (*account == 0 || *account == geteuid());
}

std::optional<ListenAddress> ParseGrpcPeer(const std::string& peer) {
  const std::string unescaped = absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}});
  std::string_view address = unescaped;
  if (!ConsumePrefix(address, "ipv4:") && !ConsumePrefix(address, "ipv6:")) return std::nullopt;
  const absl::StatusOr<ListenAddress> parsed = ListenAddress::Parse(address);
  return parsed.ok() ? std::optional(*parsed) : std::nullopt;
}

const std::string& OwnerPassword() {
  static const std::string kPassword = [] {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  }();
  return kPassword;
}

}  // namespace fabscope
