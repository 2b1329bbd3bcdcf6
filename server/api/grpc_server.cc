#include "server/api/grpc_server.h"

#include <grpc/health/v1/health.pb.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>

#include "fabscope/v1/build.grpc.pb.h"
#include "fabscope/v1/check.grpc.pb.h"
#include "fabscope/v1/dashboard.grpc.pb.h"
#include "fabscope/v1/diagram.grpc.pb.h"
#include "fabscope/v1/diff.grpc.pb.h"
#include "fabscope/v1/function.grpc.pb.h"
#include "fabscope/v1/guidance.grpc.pb.h"
#include "fabscope/v1/history.grpc.pb.h"
#include "fabscope/v1/path.grpc.pb.h"
#include "fabscope/v1/policy.grpc.pb.h"
#include "fabscope/v1/project.grpc.pb.h"
#include "fabscope/v1/query.grpc.pb.h"
#include "fabscope/v1/run.grpc.pb.h"
#include "fabscope/v1/stall.grpc.pb.h"
#include "fabscope/v1/summary.grpc.pb.h"
#include "fabscope/v1/timeline.grpc.pb.h"
#include "fabscope/v1/token.grpc.pb.h"
#include "fabscope/v1/upload.grpc.pb.h"
#include "fabscope/v1/webhook.grpc.pb.h"
#include "server/service/calls/build_calls.h"
#include "server/service/calls/check_calls.h"
#include "server/service/calls/dashboard_calls.h"
#include "server/service/calls/deletion_calls.h"
#include "server/service/calls/diagram_calls.h"
#include "server/service/calls/diff_calls.h"
#include "server/service/calls/function_calls.h"
#include "server/service/calls/guidance_calls.h"
#include "server/service/calls/history_calls.h"
#include "server/service/calls/path_calls.h"
#include "server/service/calls/policy_calls.h"
#include "server/service/calls/project_calls.h"
#include "server/service/calls/query_calls.h"
#include "server/service/calls/refresh_calls.h"
#include "server/service/calls/run_calls.h"
#include "server/service/calls/stall_calls.h"
#include "server/service/calls/summary_calls.h"
#include "server/service/calls/timeline_calls.h"
#include "server/service/calls/token_calls.h"
#include "server/service/calls/upload_calls.h"
#include "server/service/calls/webhook_calls.h"

namespace fabscope {
namespace {

template <typename Generated>
class GatedService : public Generated::Service {
 public:
  explicit GatedService(const Gate& gate) : gate_(gate) {}

 protected:
  const Gate& gate() const { return gate_; }

 private:
  const Gate& gate_;
};

// Hands a method to the use case of the same name.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define FABSCOPE_SERVE(Method, Answer)                                                  \
  grpc::Status Method(grpc::ServerContext* context, const v1::Method##Request* request, \
                      Answer* answer) override {                                        \
    return gate().Serve(&fabscope::Method, context, request, answer);                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

using google::protobuf::Empty;
using FileStream = grpc::ServerWriter<v1::FileChunk>;

struct UploadMethods : GatedService<v1::UploadService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(ListSignatures, v1::ListSignaturesResponse)
  FABSCOPE_SERVE(PlanUpload, v1::PlanUploadResponse)
  FABSCOPE_SERVE(CreateUpload, v1::Upload)
  FABSCOPE_SERVE(WritePiece, Empty)
  FABSCOPE_SERVE(FinishUpload, v1::FinishUploadResponse)
};

struct RunMethods : GatedService<v1::RunService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(ListProjects, v1::ListProjectsResponse)
  FABSCOPE_SERVE(ListRuns, v1::ListRunsResponse)
  FABSCOPE_SERVE(GetRun, v1::Run)
  FABSCOPE_SERVE(GetRefreshStatus, v1::RefreshStatus)
  FABSCOPE_SERVE(ListMetrics, v1::ListMetricsResponse)
  FABSCOPE_SERVE(DownloadFile, FileStream)
  FABSCOPE_SERVE(UpdateRun, v1::Run)
  FABSCOPE_SERVE(ReimportRun, v1::Run)
  FABSCOPE_SERVE(PruneRuns, v1::PruneRunsResponse)
  FABSCOPE_SERVE(DeleteRun, Empty)
  FABSCOPE_SERVE(ListDeletedRuns, v1::ListDeletedRunsResponse)
  FABSCOPE_SERVE(RestoreRun, v1::Run)
  FABSCOPE_SERVE(PurgeRun, v1::PurgeRunResponse)
};

struct SummaryMethods : GatedService<v1::SummaryService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetSummary, v1::Summary)
};

struct TimelineMethods : GatedService<v1::TimelineService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(ListTracks, v1::ListTracksResponse)
  FABSCOPE_SERVE(GetTimeline, v1::Timeline)
  FABSCOPE_SERVE(ListSpans, v1::ListSpansResponse)
  FABSCOPE_SERVE(GetSpan, v1::SpanDetails)
  FABSCOPE_SERVE(ExportTrace, FileStream)
};

struct StallMethods : GatedService<v1::StallService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetStallReport, v1::StallReport)
  FABSCOPE_SERVE(ListStalls, v1::ListStallsResponse)
  FABSCOPE_SERVE(ExplainStall, v1::Diagnosis)
  FABSCOPE_SERVE(GetGraph, v1::Graph)
  FABSCOPE_SERVE(PlanCapture, v1::CapturePlan)
};

struct DiffMethods : GatedService<v1::DiffService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(CompareRuns, v1::Diff)
  FABSCOPE_SERVE(ListSpanPairs, v1::ListSpanPairsResponse)
  FABSCOPE_SERVE(GetSpanMarks, v1::SpanMarks)
};

struct GuidanceMethods : GatedService<v1::GuidanceService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetGuidance, v1::Guidance)
  FABSCOPE_SERVE(ListRules, v1::ListRulesResponse)
  FABSCOPE_SERVE(UpdateRule, v1::Rule)
};

struct BuildMethods : GatedService<v1::BuildService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetBuildReport, v1::BuildReport)
};

struct PathMethods : GatedService<v1::PathService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetCriticalPath, v1::CriticalPath)
  FABSCOPE_SERVE(GetWhatIf, v1::WhatIf)
};

struct DiagramMethods : GatedService<v1::DiagramService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetDiagram, v1::Diagram)
};

struct FunctionMethods : GatedService<v1::FunctionService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(ListFunctions, v1::ListFunctionsResponse)
  FABSCOPE_SERVE(ListCalls, v1::ListCallsResponse)
};

struct HistoryMethods : GatedService<v1::HistoryService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(ListTests, v1::ListTestsResponse)
  FABSCOPE_SERVE(ListSeries, v1::ListSeriesResponse)
  FABSCOPE_SERVE(GetHistory, v1::History)
  FABSCOPE_SERVE(ListChanges, v1::ListChangesResponse)
};

struct CheckMethods : GatedService<v1::CheckService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(CheckRuns, v1::Check)
};

struct PolicyMethods : GatedService<v1::PolicyService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetPolicy, v1::Policy)
  FABSCOPE_SERVE(UpdatePolicy, v1::Policy)
};

struct DashboardMethods : GatedService<v1::DashboardService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetStatus, v1::ProjectStatus)
  FABSCOPE_SERVE(GetBadge, FileStream)
  FABSCOPE_SERVE(GetRunTable, v1::RunTable)
};

struct WebhookMethods : GatedService<v1::WebhookService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(CreateWebhook, v1::CreateWebhookResponse)
  FABSCOPE_SERVE(ListWebhooks, v1::ListWebhooksResponse)
  FABSCOPE_SERVE(DeleteWebhook, Empty)
  FABSCOPE_SERVE(TestWebhook, v1::Delivery)
  FABSCOPE_SERVE(ListDeliveries, v1::ListDeliveriesResponse)
};

struct ProjectMethods : GatedService<v1::ProjectService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(RenameProject, Empty)
  FABSCOPE_SERVE(DeleteProject, Empty)
  FABSCOPE_SERVE(RenameInHistory, v1::RenameInHistoryResponse)
};

struct QueryMethods : GatedService<v1::QueryService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(QueryRun, v1::QueryResult)
};

struct TokenMethods : GatedService<v1::TokenService> {
  using GatedService::GatedService;
  FABSCOPE_SERVE(GetCaller, v1::Token)
  FABSCOPE_SERVE(CreateToken, v1::CreateTokenResponse)
  FABSCOPE_SERVE(ListTokens, v1::ListTokensResponse)
  FABSCOPE_SERVE(RevokeToken, v1::Token)
};

std::shared_ptr<grpc::ServerCredentials> ServerCredentialsOf(const ListenAddress& address) {
  if (!address.tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({address.tls->key, address.tls->certificates});
  return grpc::SslServerCredentials(options);
}

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const ListenAddress& address,
                                                              Backend& backend,
                                                              Telemetry& telemetry) {
  std::unique_ptr<GrpcServer> self(new GrpcServer(address.host, backend, telemetry));
  self->services_.push_back(std::make_unique<UploadMethods>(self->gate_));
  self->services_.push_back(std::make_unique<RunMethods>(self->gate_));
  self->services_.push_back(std::make_unique<SummaryMethods>(self->gate_));
  self->services_.push_back(std::make_unique<TimelineMethods>(self->gate_));
  self->services_.push_back(std::make_unique<DiffMethods>(self->gate_));
  self->services_.push_back(std::make_unique<StallMethods>(self->gate_));
  self->services_.push_back(std::make_unique<GuidanceMethods>(self->gate_));
  self->services_.push_back(std::make_unique<BuildMethods>(self->gate_));
  self->services_.push_back(std::make_unique<PathMethods>(self->gate_));
  self->services_.push_back(std::make_unique<DiagramMethods>(self->gate_));
  self->services_.push_back(std::make_unique<FunctionMethods>(self->gate_));
  self->services_.push_back(std::make_unique<HistoryMethods>(self->gate_));
  self->services_.push_back(std::make_unique<CheckMethods>(self->gate_));
  self->services_.push_back(std::make_unique<PolicyMethods>(self->gate_));
  self->services_.push_back(std::make_unique<DashboardMethods>(self->gate_));
  self->services_.push_back(std::make_unique<WebhookMethods>(self->gate_));
  self->services_.push_back(std::make_unique<ProjectMethods>(self->gate_));
  self->services_.push_back(std::make_unique<QueryMethods>(self->gate_));
  self->services_.push_back(std::make_unique<TokenMethods>(self->gate_));

  grpc::EnableDefaultHealthCheckService(true);
  // Reflection can describe the health service only if its descriptor is linked in.
  grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second server on the port would start, and get half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Clients ping during long imports to learn that the server is still there.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  // A client that vanished, or that never calls, would keep its connection for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 120'000);
  // This also bounds how long a socket may be full, which must not come before stall_seconds.
  const int64_t silent_seconds = std::min<int64_t>(backend.limits.stall_seconds, 86'400) + 20;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS,
                             static_cast<int>(1000 * silent_seconds));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 600'000);
  builder.SetMaxReceiveMessageSize(static_cast<int>(backend.limits.request_bytes));
  builder.AddListeningPort(address.Text(), ServerCredentialsOf(address), &self->port_);
  for (const auto& service : self->services_) builder.RegisterService(service.get());
  self->server_ = builder.BuildAndStart();
  if (self->server_ != nullptr) return self;
  return Fail(v1::ERROR_REASON_INTERNAL,
              "cannot listen on {}; if the port is taken, choose another with --grpc",
              address.Text());
}

GrpcServer::~GrpcServer() = default;

void GrpcServer::Drain(std::chrono::system_clock::time_point deadline) {
  server_->Shutdown(deadline);
}

std::shared_ptr<grpc::Channel> GrpcServer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

}  // namespace fabscope
