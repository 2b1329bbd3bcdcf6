#include "server/service/ingest/ingest.h"

#include <algorithm>
#include <future>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include "base/sha256.h"
#include "base/status.h"
#include "server/analysis/diff/binaries.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/trace_review.h"
#include "server/analysis/summary/metrics.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/analysis/summary/trace_tables.h"
#include "server/analysis/timeline/pyramid.h"
#include "server/analysis/trace/clock_fit.h"
#include "server/catalog/capture_advice.h"
#include "server/import/importer.h"
#include "server/model/build.h"
#include "server/service/ingest/current_revisions.h"
#include "server/service/ingest/piece_waiter.h"
#include "server/store/stored_files.h"
#include "server/store/stored_trace.h"
#include "server/store/sweep.h"

namespace fabscope {
namespace {

absl::StatusOr<Profile> ImportChunks(const Call& call, const StoredUpload& upload, Pieces pieces,
                                     int64_t import, ChunksAtHand& at_hand) {
  PieceWaiter waiter(call, upload.id);
  StoredFiles files(upload, [&](int32_t file, int32_t piece) {
    return pieces == Pieces::kStillArriving ? waiter.Fetch(file, piece)
                                            : FetchPiece(call.database(), upload.id, file, piece);
  });
  ChunkWriter chunks(call.database(), import, &at_hand);
  ASSIGN_OR_RETURN(Profile profile,
                   ImportFiles(files, chunks, call.limits(), upload.request.spec().array()));
  for (int i = 0; i < profile.files_size(); ++i) {
    ASSIGN_OR_RETURN(*profile.mutable_files(i)->mutable_sha256(), files.Digest(i));
  }
  // A reader that only looked into a file may have passed over the error.
  RETURN_IF_ERROR(waiter.status());
  RETURN_IF_ERROR(chunks.Flush());
  return profile;
}

absl::Status StorePyramid(const Call& call, const StoredTrace& trace, int64_t import) {
  ChunkWriter chunks(call.database(), import);
  ASSIGN_OR_RETURN(const Pyramid pyramid, BuildPyramid(trace, chunks));
  RETURN_IF_ERROR(chunks.Flush());
  return WritePart(call.database(), import, pyramid);
}

// A simulator gives the same bytes each time.
std::string MeasurementId(const Profile& profile) {
  const v1::Target target = profile.environment().target();
  const bool is_simulated =
      target == v1::TARGET_AIE_SIMULATION || target == v1::TARGET_X86_SIMULATION;
  if (is_simulated || profile.measuring_files().empty()) return "";
  std::set<std::string> digests;
  for (const int32_t file : profile.measuring_files()) digests.insert(profile.files(file).sha256());
  return Sha256::HexOf(fmt::format("{}", fmt::join(digests, " ")));
}

ImportOutcome OutcomeOf(const Profile& profile, const Tables& traced, const v1::RunSpec& spec) {
  ImportOutcome outcome{.measurement_id = MeasurementId(profile),
                        .metrics = DeriveMetrics(profile, traced)};
  for (v1::Metric metric : spec.metrics()) {
    metric.set_source(v1::SOURCE_USER);
    metric.set_quality(v1::QUALITY_GOOD);
    metric.clear_caveat();
    outcome.metrics.push_back(std::move(metric));
  }
  v1::Run& run = outcome.run;
  run.set_status(spec.failed() ? v1::RUN_STATUS_FAILED : v1::RUN_STATUS_OK);
  if (profile.aborted()) run.set_status(v1::RUN_STATUS_ABORTED);
  run.set_platform(spec.platform().empty() ? DerivePlatform(profile.environment())
                                           : spec.platform());
  // A build that never ran is comparable with those for the same chip.
  if (run.platform().empty() && IsBuildAlone(profile))
    run.set_platform(build::DieOf(profile.build()));
  *run.mutable_revisions() = RevisionsOfImport(profile);
  run.set_target(profile.environment().target());
  run.set_binary_id(diff::BinaryId(profile));
  for (const v1::Track& track : profile.tracks())
    run.set_span_count(run.span_count() + track.span_count());
  run.set_warning_count(static_cast<int32_t>(std::ranges::count_if(
      profile.diagnostics(),
      [](const v1::Diagnostic& found) { return found.severity() != v1::SEVERITY_INFO; })));
  return outcome;
}

absl::StatusOr<Ingested> FillImport(const Call& call, const StoredUpload& upload, Pieces pieces,
                                    int64_t import) {
  ChunksAtHand at_hand;
  ASSIGN_OR_RETURN(Profile profile, ImportChunks(call, upload, pieces, import, at_hand));
  const StoredTrace trace(call.database(), import, profile, call.cancellation,
                          {.at_hand = at_hand});
  RETURN_IF_ERROR(CorrectDeviceClocks(trace, profile));
  RETURN_IF_ERROR(stalls::ReviewArrayTrace(trace, profile));
  std::future<absl::Status> pyramid =
      std::async(std::launch::async, [&] { return StorePyramid(call, trace, import); });
  stored::v1::TraceTables traced;
  Slices slices;
  ASSIGN_OR_RETURN(*traced.mutable_tables(), ComputeWholeRun(trace, slices));
  if (!slices.slices().empty()) RETURN_IF_ERROR(WritePart(call.database(), import, slices));
  RETURN_IF_ERROR(pyramid.get());
  profile.set_has_slices(!slices.slices().empty());
  ASSIGN_OR_RETURN(const bool hangs, stalls::ReportHang(trace, profile));
  QualifyReportedTables(traced.tables(), profile);
  std::future<absl::Status> written =
      std::async(std::launch::async, [&] { return WritePart(call.database(), import, profile); });
  RETURN_IF_ERROR(WritePart(call.database(), import, traced));
  ImportOutcome outcome = OutcomeOf(profile, traced.tables(), upload.request.spec());
  if (hangs) outcome.run.set_status(v1::RUN_STATUS_HUNG);
  outcome.run.set_import_id(import);
  RETURN_IF_ERROR(written.get());
  return Ingested{std::move(profile), std::move(outcome)};
}

// People wait for queries and machines for imports, so imports get the cores that queries leave.
// Niceness cannot be undone, so this takes a thread of its own; those that it starts inherit it.
absl::StatusOr<Ingested> FillImportAtLowPriority(const Call& call, const StoredUpload& upload,
                                                 Pieces pieces, int64_t import) {
  const auto fill = [&] {
    std::ignore = nice(10);
    return FillImport(call, upload, pieces, import);
  };
  return std::async(std::launch::async, fill).get();
}

}  // namespace

absl::StatusOr<Ingested> Ingest(const Call& call, const StoredUpload& upload, Pieces pieces) {
  if (pieces == Pieces::kAllStored) RETURN_IF_ERROR(CheckAllPiecesStored(call.database(), upload));
  ASSIGN_OR_RETURN(const Slots::Held slot,
                   call.backend.import_slots.Take(call.cancellation, call.project));
  return IngestOutOfTurn(call, upload, pieces);
}

absl::StatusOr<Ingested> IngestOutOfTurn(const Call& call, const StoredUpload& upload,
                                         Pieces pieces) {
  ASSIGN_OR_RETURN(const int64_t import, CreateImport(call.database()));
  absl::StatusOr<Ingested> ingested = FillImportAtLowPriority(call, upload, pieces, import);
  // If this fails too, the import expires in a day.
  if (!ingested.ok()) AbandonImport(call.backend.database, import).IgnoreError();
  return ingested;
}

}  // namespace fabscope
