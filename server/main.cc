// fabscope-server: flags and wiring.
#include <csignal>

#include <CLI/CLI.hpp>
#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/status.h"
#include "server/api/grpc_server.h"
#include "server/api/http_gateway.h"
#include "server/store/migrations.h"
#include "server/store/private_postgres.h"
#include "server/store/sweep.h"

namespace fabscope {
namespace {

struct Flags {
  std::string data_dir;
  std::string database;
  std::string grpc = "127.0.0.1:7410";
  std::string http = "127.0.0.1:7411";
};

constexpr auto kSweepInterval = std::chrono::minutes(10);

// Blocked before any thread starts, so that only TendUntilStopped receives them.
sigset_t BlockSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

void TendUntilStopped(const sigset_t& signals, Database& database, PrivatePostgres* postgres) {
  auto next_sweep = std::chrono::steady_clock::now();
  const timespec pause{.tv_sec = 5};
  for (int signal = 0; signal != SIGINT && signal != SIGTERM;
       signal = sigtimedwait(&signals, nullptr, &pause)) {
    absl::Status status = postgres != nullptr ? postgres->RestartIfStopped() : absl::OkStatus();
    if (!status.ok()) {
      // Its own exit would wake this loop at once.
      std::this_thread::sleep_for(std::chrono::seconds(1));
    } else if (std::chrono::steady_clock::now() >= next_sweep) {
      next_sweep = std::chrono::steady_clock::now() + kSweepInterval;
      status = SweepExpired(database);
    }
    if (!status.ok()) spdlog::error("{}", MessageOf(status));
  }
}

absl::Status Serve(const Flags& flags) {
  ASSIGN_OR_RETURN(ListenAddress grpc_address, ParseLoopbackAddress(flags.grpc));
  ASSIGN_OR_RETURN(ListenAddress http_address, ParseLoopbackAddress(flags.http));
  const sigset_t signals = BlockSignals();
  std::unique_ptr<PrivatePostgres> postgres;
  if (flags.database.empty()) {
    ASSIGN_OR_RETURN(postgres, PrivatePostgres::Start(flags.data_dir));
  }
  Backend backend(postgres != nullptr ? postgres->url() : flags.database, Limits());
  RETURN_IF_ERROR(Migrate(backend.database));

  ASSIGN_OR_RETURN(const std::unique_ptr<HttpGateway> gateway,
                   HttpGateway::Listen(http_address, backend.limits));
  http_address.port = gateway->port();
  backend.web_address = "http://" + http_address.Text();
  // Whoever can reach the loopback address may do everything.
  const Authorizer allow_all = [](const AccessRequest&) { return absl::OkStatus(); };
  ASSIGN_OR_RETURN(const std::unique_ptr<GrpcServer> server,
                   GrpcServer::Start(grpc_address.Text(), backend, allow_all));
  grpc_address.port = static_cast<uint16_t>(server->port());
  gateway->Serve(server->InProcessChannel());

  fmt::print("ready grpc={} http={}\n", grpc_address.Text(), http_address.Text());
  std::fflush(stdout);
  TendUntilStopped(signals, backend.database, postgres.get());
  spdlog::info("stopping");
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app(
      "Keeps profiling runs of AMD FPGA designs in PostgreSQL, and answers questions about them.",
      "fabscope-server");
  app.set_version_flag("--version", FABSCOPE_VERSION);
  app.add_option("--data-dir", flags.data_dir, "Where the private PostgreSQL keeps its data")
      ->type_name("DIR");
  app.add_option("--database", flags.database,
                 "Use this PostgreSQL instead: postgresql://USER@HOST/DATABASE")
      ->type_name("URL")
      ->envname("FABSCOPE_DATABASE");
  app.add_option("--grpc", flags.grpc, "Where to serve gRPC; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--http", flags.http, "Where to serve HTTP; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.footer("Example:\n  fabscope-server --data-dir ~/fabscope-data");
  try {
    app.parse(argc, argv);
    if (flags.data_dir.empty() && flags.database.empty()) throw CLI::RequiredError("--data-dir");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  spdlog::set_default_logger(spdlog::stderr_logger_mt("server"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  // gRPC moves calls between many threads, and an arena for each would keep what each one freed.
  mallopt(M_ARENA_MAX, 2);
  // Pieces and chunks come and go by the thousand; fresh pages for each cost more than filling
  // them.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  const absl::Status status = Serve(flags);
  if (status.ok()) return 0;
  fmt::print(stderr, "fabscope-server: {}\n", MessageOf(status));
  return 2;
}

}  // namespace
}  // namespace fabscope

int main(int argc, char** argv) { return fabscope::Main(argc, argv); }
