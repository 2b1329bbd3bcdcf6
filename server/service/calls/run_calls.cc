#include "server/service/calls/run_calls.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/repository_links.h"
#include "server/analysis/history/traits.h"
#include "server/service/bookmarks.h"
#include "server/service/cohorts.h"
#include "server/service/ingest/ingest.h"
#include "server/service/log.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/service/run_filter.h"
#include "server/store/marks.h"
#include "server/store/points.h"
#include "server/store/retention.h"

namespace fabscope {
namespace {

absl::Status CheckCorrection(const v1::UpdateRunRequest& request, const v1::Run& run,
                             const Limits& limits) {
  RETURN_IF_ERROR(CheckTexts("a name", {request.test(), request.branch()}, limits));
  if (request.has_test() && request.test().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a test needs a name");
  if (request.labels().empty() && request.removed_labels().empty()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckTexts(
      "a label's key", {request.removed_labels().begin(), request.removed_labels().end()}, limits));
  google::protobuf::Map<std::string, std::string> labels = run.labels();
  for (const std::string& key : request.removed_labels()) labels.erase(key);
  for (const auto& [key, value] : request.labels()) labels[key] = value;
  return CheckLabels(labels, limits);
}

}  // namespace

absl::StatusOr<v1::ListProjectsResponse> ListProjects(const Call& call,
                                                      const v1::ListProjectsRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(std::vector<v1::Project> projects,
                   SelectProjects(call.database(), std::string(BaseName(call.caller.project())),
                                  page.text(), page.size() + 1));
  v1::ListProjectsResponse response;
  if (page.Trim(projects))
    response.set_next_page_token(page.NextToken({}, std::string(BaseName(projects.back().name()))));
  response.mutable_projects()->Add(projects.begin(), projects.end());
  return response;
}

absl::StatusOr<v1::ListRunsResponse> ListRuns(const Call& call,
                                              const v1::ListRunsRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  RunQuery query{.limit = page.size() + 1};
  ASSIGN_OR_RETURN(query.project, ParseProjectName(request.parent()));
  ASSIGN_OR_RETURN(query.conditions, ParseRunFilter(request.filter(), call.limits()));
  if (!page.is_first()) query.after = {page.number(0), page.number(1)};
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  v1::ListRunsResponse response;
  if (page.Trim(runs))
    response.set_next_page_token(page.NextToken({runs.back().run.order(), runs.back().id}));
  for (StoredRun& stored : runs) *response.add_runs() = WithLink(call, std::move(stored.run));
  return response;
}

absl::StatusOr<v1::Run> GetRun(const Call& call, const v1::GetRunRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun opened, OpenRun(call, request.name()));
  v1::Run run = WithDetails(WithLink(call, opened.stored.run), opened.profile());
  if (run.has_last_review()) {
    ASSIGN_OR_RETURN(const std::vector<v1::ReviewRecord> reviews,
                     SelectReviews(call.database(), opened.stored.id));
    run.mutable_reviews()->Add(reviews.begin(), reviews.end());
  }
  if (!run.has_git()) return run;
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProjectOfRun(call, run.name()));
  run.set_commit_url(CommitUrl(project.policy.repository_url(), run.git().id()));
  return run;
}

absl::StatusOr<v1::ListMetricsResponse> ListMetrics(const Call& call,
                                                    const v1::ListMetricsRequest& request) {
  RETURN_IF_ERROR(CheckEnum(request.source()));
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {stored.run.import_id()}));
  const auto find = [&](size_t limit) {
    return SelectPoints(call.database(), stored.id, request.source(), page.offset(),
                        static_cast<int32_t>(limit));
  };
  ASSIGN_OR_RETURN(PageOfItems<v1::Metric> found, FindPage<v1::Metric>(call, page, find));
  std::vector<v1::Metric>& metrics = found.items;
  v1::ListMetricsResponse response;
  response.set_next_page_token(found.next_token);
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.run(), "runs"));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, "projects/" + name.project));
  for (v1::Metric& metric : metrics) history::DescribeMetric(project.policy, metric);
  response.mutable_metrics()->Add(metrics.begin(), metrics.end());
  return response;
}

absl::Status DownloadFile(const Call& call, const v1::DownloadFileRequest& request,
                          const SendChunk& send) {
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, request.run()));
  RETURN_IF_ERROR(CheckNotPruned(stored.run));
  ASSIGN_OR_RETURN(const StoredUpload upload, FindUpload(call.database(), stored.upload));
  const auto& files = upload.request.files();
  const auto file = std::ranges::find(files, request.path(), &v1::UploadFile::path);
  if (file == files.end()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "{} has no file '{}'; `fabscope show` lists its files",
                stored.run.name(), Excerpt(request.path()));
  }
  v1::FileChunk chunk;
  chunk.set_filename(std::string(BaseName(file->path())));
  if (file->size_bytes() == 0) return send(chunk);
  const auto file_index = static_cast<int32_t>(file - files.begin());
  DecodedPiece decoded;
  const auto read = [&](int32_t piece) -> absl::Status {
    ASSIGN_OR_RETURN(const std::string frame,
                     FetchPiece(call.database(), upload.id, file_index, piece));
    return DecodePieceOf(*file, piece, frame, decoded);
  };
  for (int32_t piece = 0; piece < PieceCount(file->size_bytes()); ++piece) {
    RETURN_IF_ERROR(InContext(stored.run.name(), read(piece)));
    chunk.mutable_data()->swap(decoded.bytes);
    RETURN_IF_ERROR(send(chunk));
    chunk.clear_filename();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Run> UpdateRun(const Call& call, const v1::UpdateRunRequest& request) {
  RETURN_IF_ERROR(CheckTexts("the note", {request.note()}, call.limits()));
  RETURN_IF_ERROR(CheckEnum(request.review()));
  ASSIGN_OR_RETURN(const StoredRun before, LookUpRun(call, request.name()));
  RETURN_IF_ERROR(CheckCorrection(request, before.run, call.limits()));
  if (request.has_pinned() && !request.pinned() && call.caller.role() < v1::ROLE_ADMIN)
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "unpinning needs the role admin, since it lets the run be pruned");
  const bool is_correction = request.has_test() || request.has_branch() ||
                             !request.labels().empty() || !request.removed_labels().empty();
  if (is_correction && before.run.pinned() && call.caller.role() < v1::ROLE_ADMIN)
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "editing a pinned run needs the role admin, since checks rely on it");
  RETURN_IF_ERROR(UpdateMarks(call.database(), before, request, call.caller));
  LogInfo("run_marked", {{"run", before.run.name()}, {"token", call.caller.id()}});
  ASSIGN_OR_RETURN(const StoredRun after, LookUpRun(call, before.run.name()));
  return WithLink(call, after.run);
}

absl::StatusOr<v1::Run> ReimportRun(const Call& call, const v1::ReimportRunRequest& request) {
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, request.name()));
  RETURN_IF_ERROR(CheckNotPruned(stored.run));
  ASSIGN_OR_RETURN(const StoredUpload upload, FindUpload(call.database(), stored.upload));
  ASSIGN_OR_RETURN(const Ingested ingested, Ingest(call, upload));
  RETURN_IF_ERROR(ReplaceImport(call.database(), stored, ingested.outcome, Replaces::kAnyImport));
  LogInfo("run_reimported", {{"run", stored.run.name()}, {"token", call.caller.id()}});
  v1::GetRunRequest get;
  get.set_name(stored.run.name());
  return GetRun(call, get);
}

absl::StatusOr<v1::PruneRunsResponse> PruneRuns(const Call& call,
                                                const v1::PruneRunsRequest& request) {
  RETURN_IF_ERROR(CheckKeepDays(request.keep_days()));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  const int32_t days = request.keep_days() > 0 ? request.keep_days() : project.policy.keep_days();
  if (days == 0)
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the project keeps its runs for ever; give --keep-days");
  return PruneOldRuns(call.database(), {project.name, days, request.dry_run()}, call.cancellation,
                      [&](const std::string& run) {
                        LogInfo("run_pruned", {{"run", run}, {"token", call.caller.id()}});
                      });
}

}  // namespace fabscope
