#include "client/cli/connection.h"

#include <fstream>
#include <sstream>
#include <thread>

#include <absl/random/random.h>
#include <grpcpp/create_channel.h>

#include "base/grpc_status.h"
#include "base/loopback.h"
#include "base/text.h"
#include "client/cli/terminal.h"

namespace fabscope::cli {
namespace {

constexpr std::string_view kTlsScheme = "grpcs://";
// With the pauses and the server's own wait, about a quarter of an hour.
constexpr int kRetriesWhenBusy = 20;

std::shared_ptr<grpc::ChannelCredentials> ChannelCredentialsOf(const ConnectionOptions& options) {
  if (!options.server.starts_with(kTlsScheme)) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  tls.pem_root_certs = (std::ostringstream() << std::ifstream(options.ca_file).rdbuf()).str();
  return grpc::SslCredentials(tls);
}

absl::Status CheckOptions(const ConnectionOptions& options) {
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::FailedPreconditionError(
        "FABSCOPE_TOKEN holds white space or other characters that no token has; set it to the "
        "secret alone");
  }
  if (options.server.starts_with("http://") || options.server.starts_with("https://")) {
    return absl::FailedPreconditionError(fmt::format(
        "{} is a page's address; give the gRPC port as HOST:7410, or grpcs://HOST:7410 with TLS",
        options.server));
  }
  const bool is_protected = options.server.starts_with(kTlsScheme) || options.allow_plaintext ||
                            NamesLoopback(options.server) || options.server.starts_with("unix:");
  if (options.token.empty() || is_protected) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the token would cross the network to {0} in clear; give the server as "
                  "grpcs://{0}, or --allow-plaintext if a proxy or tunnel protects the way",
                  options.server));
}

}  // namespace

const std::shared_ptr<grpc::Channel>& Connection::channel() {
  std::call_once(connected_, [&] {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    // The pauses between retries are ours, and gRPC's own would only add to them.
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 200);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    // An import can be silent for minutes, and so can a server that is gone.
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    // Build farms set http_proxy for the internet, which cannot reach their own machine.
    const std::string server =
        options_.server.substr(options_.server.starts_with(kTlsScheme) ? kTlsScheme.size() : 0);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, NamesLoopback(server) ? 0 : 1);
    channel_ = grpc::CreateCustomChannel(server, ChannelCredentialsOf(options_), arguments);
  });
  return channel_;
}

absl::Status Connection::Attempt(const Try& call, const bool& is_too_late) const {
  absl::Status status = AttemptOnce(call);
  std::chrono::duration<double> pause(0.25);
  for (int failures = 0, waits = 0; IsTransient(status) && !is_too_late;) {
    const bool is_busy = ReasonOf(status) == v1::ERROR_REASON_BUSY;
    if (is_busy ? ++waits > kRetriesWhenBusy : ++failures > retries_) break;
    if (is_busy && waits == 1)
      Tell(fmt::format("note: the server is busy; waiting ({})", MessageOf(status)));
    if (!is_busy && failures == 1) Tell("note: the call failed; trying again");
    // At random, so that the machines of a farm do not all come back at once.
    Pause(pause * absl::Uniform(absl::BitGen(), 1.0, 1.5));
    pause = std::min(2 * pause, std::chrono::duration<double>(30));
    status = AttemptOnce(call);
  }
  return status;
}

// gRPC connects again only while a thread waits on the channel, and otherwise every five seconds.
void Connection::Pause(std::chrono::duration<double> pause) const {
  using Clock = std::chrono::system_clock;
  const Clock::time_point end = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
  const auto steady_end = std::chrono::steady_clock::now() + pause;
  channel_->WaitForConnected(end);
  std::this_thread::sleep_until(steady_end);
}

absl::Status Connection::AttemptOnce(const Try& call) const {
  RETURN_IF_ERROR(CheckOptions(options_));
  grpc::ClientContext context;
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  if (options_.timeout_s > 0) {
    context.set_deadline(std::chrono::system_clock::now() +
                         std::chrono::milliseconds(std::llround(options_.timeout_s * 1000)));
  }
  const grpc::Status result = call(context);
  absl::Status status = StatusOfCall(result, context);
  if (status.ok() || ReasonOf(status) != v1::ERROR_REASON_UNSPECIFIED) return status;
  if (absl::IsUnavailable(status)) {
    return absl::UnavailableError(fmt::format(
        "cannot reach a server at {} ({}). Start fabscope-server, or give its gRPC "
        "address with --server or FABSCOPE_SERVER{}",
        options_.server, Trim(Split(result.error_message(), ':').back()),
        options_.server.starts_with(kTlsScheme) ? ". If its certificate is your own, give --ca-file"
                                                : ", after grpcs:// if it uses TLS"));
  }
  if (absl::IsDeadlineExceeded(status))
    return absl::DeadlineExceededError(
        "the server did not answer within --timeout; give a longer one, or none");
  return {status.code(),
          fmt::format("the call to {} failed ({}). Check that it is the gRPC address of a Fabscope "
                      "server no older than this command, and read its log",
                      options_.server, result.error_message())};
}

}  // namespace fabscope::cli
