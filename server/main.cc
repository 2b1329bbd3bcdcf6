// fabscope-server: flags and wiring.
#include <csignal>
#include <thread>

#include <CLI/CLI.hpp>
#include <malloc.h>
#include <re2/re2.h>
#include <sys/resource.h>

#include "base/status.h"
#include "server/api/grpc_server.h"
#include "server/api/http_gateway.h"
#include "server/service/ingest/refresh.h"
#include "server/service/log.h"
#include "server/service/notices/sender.h"
#include "server/service/notices/watcher.h"
#include "server/service/upkeep.h"
#include "server/store/migrations.h"
#include "server/store/private_postgres.h"
#include "server/store/reader_access.h"
#include "server/store/tokens.h"

namespace fabscope {
namespace {

struct Flags {
  std::string data_dir;
  std::string database;
  std::string grpc = "127.0.0.1:7410";
  std::string http = "127.0.0.1:7411";
  std::string public_url;
  std::string tls_certificate;
  std::string tls_key;
  std::string sql_reader;
  std::vector<std::string> limits;
  std::vector<std::string> webhook_hosts;
  bool allow_plaintext = false;
  bool list_limits = false;
  bool no_refresh = false;
  bool no_retention = false;
};

// Blocked before any thread starts, so that only TendUntilStopped receives them.
sigset_t BlockSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

void TendUntilStopped(const sigset_t& signals, DatabaseProbe probe, PrivatePostgres* postgres,
                      Telemetry& telemetry) {
  int signal = 0;
  while (signal != SIGINT && signal != SIGTERM) {
    if (postgres != nullptr) postgres->TrimLog();
    absl::Status status = postgres != nullptr ? postgres->RestartIfStopped() : absl::OkStatus();
    // Its own exit would wake this loop at once.
    if (!status.ok()) std::this_thread::sleep_for(std::chrono::seconds(1));
    if (status.ok()) status = probe.Probe();
    telemetry.set_ready(status.ok());
    if (!status.ok()) LogError("upkeep_failed", {{"message", MessageOf(status)}});
    // Calls fail until a probe is answered, so in a silence one is always on its way.
    const timespec pause{.tv_sec = probe.found_silence() ? 0 : 2};
    signal = sigtimedwait(&signals, nullptr, &pause);
  }
  telemetry.set_ready(false);
}

absl::Status CheckExposure(Backend& backend, const Flags& flags) {
  if (!backend.is_public) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool has_tokens, HasTokens(backend.database));
  if (!has_tokens) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "without tokens the server listens only on loopback; make the first with the same "
                "--data-dir or --database and the command create-admin-token");
  }
  if (!flags.tls_key.empty() || flags.allow_plaintext) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "tokens and runs would cross the network in clear; give --tls-cert and --tls-key, or "
              "--allow-plaintext if a proxy or tunnel protects both ports");
}

absl::StatusOr<std::optional<ReaderPort>> ReaderPortOf(const Flags& flags,
                                                       const std::optional<TlsIdentity>& tls) {
  if (flags.sql_reader.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const ListenAddress address, ListenAddress::Parse(flags.sql_reader));
  if (!flags.database.empty() || address.port == 0)
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "--sql-reader needs a port above 0, and the private PostgreSQL of --data-dir");
  if (tls) return ReaderPort{address.host, address.port, tls->certificates, tls->key};
  if (address.IsLoopback() || flags.allow_plaintext) return ReaderPort{address.host, address.port};
  return Fail(
      v1::ERROR_REASON_BAD_REQUEST,
      "the figures would cross the network in clear; give --sql-reader a loopback address, or give "
      "--tls-cert and --tls-key, or --allow-plaintext");
}

absl::Status Serve(const Flags& flags, const Limits& limits) {
  ASSIGN_OR_RETURN(ListenAddress grpc_address, ListenAddress::Parse(flags.grpc));
  ASSIGN_OR_RETURN(ListenAddress http_address, ListenAddress::Parse(flags.http));
  if (!flags.tls_key.empty()) {
    ASSIGN_OR_RETURN(grpc_address.tls, TlsIdentity::Read(flags.tls_certificate, flags.tls_key));
    http_address.tls = grpc_address.tls;
  }
  ASSIGN_OR_RETURN(const std::optional<ReaderPort> reader_port,
                   ReaderPortOf(flags, grpc_address.tls));
  const sigset_t signals = BlockSignals();
  std::unique_ptr<PrivatePostgres> postgres;
  if (flags.database.empty()) {
    ASSIGN_OR_RETURN(postgres, PrivatePostgres::Start(flags.data_dir, reader_port));
  }
  const std::string url = postgres != nullptr ? postgres->url() : flags.database;
  Backend backend(url, limits);
  RETURN_IF_ERROR(Migrate(backend.database));
  if (reader_port)
    RETURN_IF_ERROR(
        AdmitReader(backend.database, std::filesystem::path(flags.data_dir) / "reader-password"));
  backend.webhook_hosts = flags.webhook_hosts;
  backend.is_public = !grpc_address.IsLoopback() || !http_address.IsLoopback();
  backend.refreshes = !flags.no_refresh;
  RETURN_IF_ERROR(CheckExposure(backend, flags));

  Telemetry telemetry;
  telemetry.set_ready(true);
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpGateway> gateway,
                   HttpGateway::Listen(http_address, backend.limits, telemetry));
  http_address.port = gateway->port();
  backend.web_address =
      flags.public_url.empty()
          ? (http_address.tls ? "https://" : "http://") + http_address.Text()
          : flags.public_url.substr(0, flags.public_url.find_last_not_of('/') + 1);
  ASSIGN_OR_RETURN(const std::unique_ptr<GrpcServer> server,
                   GrpcServer::Start(grpc_address, backend, telemetry));
  grpc_address.port = static_cast<uint16_t>(server->port());
  gateway->Serve(server->InProcessChannel());

  fmt::print("ready grpc={} http={}\n", grpc_address.Text(), http_address.Text());
  std::fflush(stdout);
  std::jthread sweeper([&](const std::stop_token& stop) {
    SweepUntilStopped(backend.database, !flags.no_retention, stop);
  });
  std::jthread refresher([&](const std::stop_token& stop) {
    const auto report = [&](const RefreshCounts& counts) {
      telemetry.SetRefreshCounts(counts.waiting, counts.failed);
    };
    if (backend.refreshes) RefreshUntilStopped(backend, report, stop);
  });
  std::jthread watcher([&](const std::stop_token& stop) { WatchUntilStopped(backend, stop); });
  std::jthread sender([&](const std::stop_token& stop) { DeliverUntilStopped(backend, stop); });
  const std::jthread trimmer(
      [&](const std::stop_token& stop) { TrimUntilStopped(backend.cache, stop); });
  TendUntilStopped(signals, DatabaseProbe(url, backend.database), postgres.get(), telemetry);
  LogInfo("stopping");
  for (std::jthread* worker : {&sweeper, &refresher, &watcher, &sender}) worker->request_stop();
  // The gateway goes first, since its calls pass through the gRPC server.
  const auto deadline =
      std::chrono::system_clock::now() + std::chrono::seconds(limits.drain_seconds);
  gateway->Drain(deadline);
  server->Drain(deadline);
  return absl::OkStatus();
}

// Whoever can open the database may do this, also beside a running server.
absl::Status CreateAdminToken(const Flags& flags) {
  std::unique_ptr<PrivatePostgres> postgres;
  if (flags.database.empty()) {
    // After a typing error, the server that was meant would stay open.
    if (std::error_code error;
        !std::filesystem::exists(std::filesystem::path(flags.data_dir) / "postgres", error))
      fmt::print(stderr, "No server has used {} yet, so this makes a NEW database there.\n",
                 flags.data_dir);
    ASSIGN_OR_RETURN(postgres, PrivatePostgres::JoinOrStart(flags.data_dir));
  }
  Database database(postgres != nullptr ? postgres->url() : flags.database, Limits());
  RETURN_IF_ERROR(Migrate(database));
  v1::CreateTokenRequest request;
  request.set_role(v1::ROLE_ADMIN);
  request.set_description("made by create-admin-token");
  ASSIGN_OR_RETURN(const v1::CreateTokenResponse issued,
                   IssueToken(database, request, /*maker=*/0));
  LogInfo("token_created",
          {{"id", issued.token().id()}, {"role", "admin"}, {"project", ""}, {"token", 0}});
  fmt::print("{}\n", issued.secret());
  fmt::print(stderr,
             "This admin token is not shown again. From now on, every call needs a token.\n");
  return absl::OkStatus();
}

absl::Status Run(const Flags& flags, bool creates_token) {
  Limits limits;
  for (const std::string& assignment : flags.limits) RETURN_IF_ERROR(SetLimit(limits, assignment));
  RETURN_IF_ERROR(CheckLimits(limits));
  if (flags.list_limits) {
    for (const LimitKind& kind : LimitKinds()) fmt::print("{}={}\n", kind.name, limits.*kind.field);
    return absl::OkStatus();
  }
  if (flags.data_dir.empty() && flags.database.empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "give --data-dir or --database; --help has an example");
  RETURN_IF_ERROR(CheckDatabaseUrl(flags.database));
  return creates_token ? CreateAdminToken(flags) : Serve(flags, limits);
}

void AddFlags(CLI::App& app, Flags& flags) {
  const auto add = [&](const char* name, auto& field, const char* type, const char* variable,
                       const char* description) {
    return app.add_option(name, field, description)
        ->type_name(type)
        ->envname(variable)
        ->capture_default_str();
  };
  add("--data-dir", flags.data_dir, "DIR", "", "Where the private PostgreSQL keeps its data");
  add("--database", flags.database, "URL", "FABSCOPE_DATABASE",
      "Use this PostgreSQL instead: postgresql://USER@HOST/DATABASE");
  add("--grpc", flags.grpc, "HOST:PORT", "FABSCOPE_GRPC",
      "Where to serve gRPC; port 0 picks a free one");
  add("--http", flags.http, "HOST:PORT", "FABSCOPE_HTTP",
      "Where to serve HTTP; port 0 picks a free one");
  add("--public-url", flags.public_url, "URL", "FABSCOPE_PUBLIC_URL",
      "How browsers reach the HTTP port, for the links in answers");
  CLI::Option* certificate = add("--tls-cert", flags.tls_certificate, "FILE", "FABSCOPE_TLS_CERT",
                                 "Serve both ports by TLS, with this PEM chain");
  certificate->needs(add("--tls-key", flags.tls_key, "FILE", "FABSCOPE_TLS_KEY", "Its PEM key")
                         ->needs(certificate));
  app.add_flag("--allow-plaintext", flags.allow_plaintext,
               "Serve a network without TLS, since a proxy or tunnel protects it")
      ->envname("FABSCOPE_ALLOW_PLAINTEXT");
  add("--sql-reader", flags.sql_reader, "HOST:PORT", "FABSCOPE_SQL_READER",
      "Let dashboards read the private PostgreSQL here, as fabscope_reader");
  app.add_option("--allow-webhook-host", flags.webhook_hosts,
                 "Let webhooks call this host, though it is private or lacks TLS; repeatable")
      ->type_name("HOST[:PORT]")
      ->envname("FABSCOPE_ALLOW_WEBHOOK_HOSTS")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--limit", flags.limits, "Change a limit; repeatable")
      ->type_name("NAME=N")
      ->envname("FABSCOPE_LIMITS")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--no-retention", flags.no_retention,
               "Prune no run by policy and purge no deleted one, as after a restore")
      ->envname("FABSCOPE_NO_RETENTION");
  app.add_flag("--no-refresh", flags.no_refresh, "Read no outdated run again")
      ->envname("FABSCOPE_NO_REFRESH");
  app.add_flag("--list-limits", flags.list_limits, "Print the limits, and exit");
}

void TuneProcess() {
  // gRPC moves calls between many threads, and an arena for each would keep what each one freed.
  mallopt(M_ARENA_MAX, 2);
  // Pieces and chunks come and go by the thousand; fresh pages for each cost more than filling
  // them.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // By itself, libpq waits for ever for a database that hangs.
  setenv("PGCONNECT_TIMEOUT", "10", /*overwrite=*/0);
  // An idle connection costs only a descriptor, of which the usual 1024 are soon gone.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app(
      "Keeps profiling runs of AMD FPGA designs in PostgreSQL, and answers questions about them.",
      "fabscope-server");
  app.set_version_flag("--version", FABSCOPE_VERSION);
  AddFlags(app, flags);
  const CLI::App* create_token =
      app.add_subcommand("create-admin-token",
                         "Print a new token for all projects, and turn access control on")
          ->fallthrough()
          ->footer("Example:\n  fabscope-server --data-dir ~/fabscope-data create-admin-token");
  app.footer("Example:\n  fabscope-server --data-dir ~/fabscope-data");
  try {
    const RE2 password(R"(://[^/@]*:[^/@]+@|password\s*=)");
    if (std::any_of(argv, argv + argc,
                    [&](const char* word) { return RE2::PartialMatch(word, password); }))
      throw CLI::ValidationError("--database",
                                 "every user can read a process's arguments; put the password in "
                                 "FABSCOPE_DATABASE or ~/.pgpass");
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  StartLog();
  TuneProcess();
  const absl::Status status = Run(flags, create_token->parsed());
  if (status.ok()) return 0;
  fmt::print(stderr, "fabscope-server: {}\n", MessageOf(status));
  return 2;
}

}  // namespace
}  // namespace fabscope

int main(int argc, char** argv) { return fabscope::Main(argc, argv); }
