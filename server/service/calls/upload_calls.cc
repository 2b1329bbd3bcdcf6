#include "server/service/calls/upload_calls.h"

#include <map>

#include <absl/strings/escaping.h>
#include <google/protobuf/util/message_differencer.h>

#include "base/pieces.h"
#include "base/sha256.h"
#include "base/status.h"
#include "server/import/importer.h"
#include "server/service/calls/run_calls.h"
#include "server/service/ingest/ingest.h"
#include "server/service/log.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/store/commits.h"
#include "server/store/corrections.h"
#include "server/store/sweep.h"

namespace fabscope {
namespace {

constexpr const char* kDefaultTest = "default";

// Stored, so its recipe never changes. The order of files, labels and metrics does not matter.
std::string Fingerprint(const v1::CreateUploadRequest& request, const Profile& profile) {
  const v1::RunSpec& spec = request.spec();
  std::map<std::array<std::string, 3>, std::string> facts = {
      {{"name"}, spec.run_id()},
      {{"test"}, spec.test()},
      {{"commit"}, spec.commit()},
      {{"branch"}, spec.branch()},
      {{"platform"}, spec.platform()},
      {{"order"}, spec.has_order() ? std::to_string(spec.order()) : ""},
      {{"failed"}, spec.failed() ? "yes" : ""}};
  for (const auto& [key, value] : spec.labels()) facts[{"label", key}] = value;
  for (const v1::Metric& metric : spec.metrics()) {
    facts[{"metric", metric.name(), metric.subject()}] = fmt::format("{:a}", metric.value());
  }
  for (const v1::RunFile& file : profile.files()) facts[{"file", file.path()}] = file.sha256();
  if (const v1::ArrayOptions& array = spec.array(); array.ByteSizeLong() > 0)
    facts[{"array"}] = absl::BytesToHexString(array.SerializeAsString());
  // Two runs can well measure the same few numbers.
  if (profile.files().empty() && spec.run_id().empty()) facts[{"request"}] = request.request_id();
  Sha256 digest;
  for (const auto& [key, value] : facts) {
    for (const std::string* text : {&key[0], &key[1], &key[2], &value})
      digest.Add({text->c_str(), text->size() + 1});
  }
  return digest.Hex();
}

absl::StatusOr<v1::FinishUploadResponse> AnswerWithOldRun(const Call& call,
                                                          const std::string& name) {
  v1::GetRunRequest request;
  request.set_name(name);
  v1::FinishUploadResponse response;
  ASSIGN_OR_RETURN(*response.mutable_run(), GetRun(call, request));
  response.set_already_stored(true);
  return response;
}

// The id of a run that has these files, and that was corrected to what this upload says. Or
// nothing.
absl::StatusOr<std::string> FindCorrectedTwin(const Call& call, const std::string& project,
                                              v1::CreateUploadRequest request,
                                              const Ingested& ingested) {
  ASSIGN_OR_RETURN(const std::vector<CorrectedRun> runs,
                   SelectRunsCorrectedTo(call.database(), project, request.spec(),
                                         ingested.outcome.measurement_id));
  for (const CorrectedRun& run : runs) {
    ASSIGN_OR_RETURN(const StoredUpload first, FindUpload(call.database(), run.upload));
    const v1::RunSpec& said = first.request.spec();
    v1::RunSpec& spec = *request.mutable_spec();
    spec.set_test(said.test().empty() ? kDefaultTest : said.test());
    spec.set_branch(said.branch());
    spec.set_platform(said.platform());
    *spec.mutable_labels() = said.labels();
    if (Fingerprint(request, ingested.profile) == run.fingerprint) return run.run_id;
  }
  return "";
}

// The first write of a piece stands, so after a damaged one the next try must start afresh.
absl::StatusOr<Ingested> IngestOrGiveUp(const Call& call, const StoredUpload& upload,
                                        Pieces pieces) {
  absl::StatusOr<Ingested> ingested = Ingest(call, upload, pieces);
  if (ReasonOf(ingested.status()) != v1::ERROR_REASON_DAMAGED_DATA) return ingested;
  ASSIGN_OR_RETURN(Transaction transaction, call.database().Begin());
  RETURN_IF_ERROR(FreeRequestId(transaction, upload.id));
  RETURN_IF_ERROR(transaction.Commit());
  return ingested;
}

}  // namespace

absl::StatusOr<v1::ListSignaturesResponse> ListSignatures(
    const Call& /*call*/, const v1::ListSignaturesRequest& request) {
  RETURN_IF_ERROR(ParseProjectName(request.parent()).status());
  return ListFileSignatures();
}

absl::StatusOr<v1::PlanUploadResponse> PlanUpload(const Call& call,
                                                  const v1::PlanUploadRequest& request) {
  RETURN_IF_ERROR(CheckRequest(request, call.limits()));
  v1::PlanUploadResponse plan = PlanFiles(request);
  plan.set_piece_size_bytes(kPieceBytes);
  plan.set_max_upload_bytes(call.limits().upload_bytes);
  return plan;
}

absl::StatusOr<v1::Upload> CreateUpload(const Call& call, const v1::CreateUploadRequest& request) {
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.parent()));
  RETURN_IF_ERROR(CheckRequest(request, call.limits()));
  RETURN_IF_ERROR(InsertCommits(call.database(), project, request));
  // The ancestors would take more room than many a run.
  v1::CreateUploadRequest kept = request;
  kept.clear_ancestors();
  ASSIGN_OR_RETURN(const StoredUpload stored, OpenUpload(call.database(), project, kept));
  if (!google::protobuf::util::MessageDifferencer::Equals(stored.request, kept)) {
    return Fail(v1::ERROR_REASON_NAME_TAKEN,
                "request_id '{}' was used for another upload; pick a random one for each",
                request.request_id());
  }
  v1::Upload upload;
  upload.set_name(fmt::format("{}/uploads/{}", request.parent(), request.request_id()));
  upload.set_piece_size_bytes(kPieceBytes);
  ASSIGN_OR_RETURN(const std::vector<v1::StoredPieces> pieces,
                   SelectStoredPieces(call.database(), stored.id));
  upload.mutable_stored_pieces()->Add(pieces.begin(), pieces.end());
  return upload;
}

absl::StatusOr<google::protobuf::Empty> WritePiece(const Call& call,
                                                   const v1::WritePieceRequest& request) {
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.upload(), "uploads"));
  ASSIGN_OR_RETURN(const StoredUpload upload, FindUpload(call.database(), name.project, name.id));
  if (request.file_index() < 0 || request.file_index() >= upload.request.files_size()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the upload has no file {}; count its files from 0",
                request.file_index());
  }
  const v1::UploadFile& file = upload.request.files(request.file_index());
  const int32_t piece = request.piece_index();
  if (piece < 0 || piece >= PieceCount(file.size_bytes())) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "{} has no piece {}; count its {} pieces from 0",
                file.path(), piece, PieceCount(file.size_bytes()));
  }
  const auto expected = static_cast<size_t>(SizeOfPiece(file.size_bytes(), piece));
  const bool is_packed = request.has_zstd() || request.has_columns();
  const std::string& packed = request.has_zstd() ? request.zstd() : request.columns();
  const bool fits = is_packed ? IsInColumns(packed) == request.has_columns() &&
                                    SizeOfDecoded(packed) == expected &&
                                    packed.size() < 2 * expected + 1024
                              : request.plain().size() == expected;
  if (!fits) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "piece {} of {} must be {} bytes, plain, in columns or as one Zstandard frame that "
                "records its size",
                piece, file.path(), expected);
  }
  const std::string frame = is_packed ? packed : EncodePiece(request.plain());
  ASSIGN_OR_RETURN(const bool is_first,
                   StorePiece(call.database(), upload.id, request.file_index(), piece, frame));
  // The import must see what is kept, which only the first write is.
  const std::shared_ptr<PieceInbox> inbox = call.backend.inboxes.Find(upload.id);
  if (is_first && inbox != nullptr) inbox->Put(request.file_index(), piece, frame);
  return google::protobuf::Empty();
}

absl::StatusOr<v1::FinishUploadResponse> FinishUpload(const Call& call,
                                                      const v1::FinishUploadRequest& request) {
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.name(), "uploads"));
  ASSIGN_OR_RETURN(StoredUpload upload, FindUpload(call.database(), name.project, name.id));
  ASSIGN_OR_RETURN(const std::optional<StoredRun> finished,
                   FindRunOfUpload(call.database(), upload.id));
  if (finished) return AnswerWithOldRun(call, finished->run.name());

  if (upload.request.spec().test().empty()) upload.request.mutable_spec()->set_test(kDefaultTest);
  const Pieces pieces = request.await_pieces() ? Pieces::kStillArriving : Pieces::kAllStored;
  ASSIGN_OR_RETURN(const Ingested ingested, IngestOrGiveUp(call, upload, pieces));
  NewRun run{name.project, upload.request.spec(), Fingerprint(upload.request, ingested.profile),
             upload.id};
  if (run.spec.run_id().empty()) {
    run.spec.set_run_id(
        fmt::format("{}-{}", IdStem(run.spec.test()), run.fingerprint.substr(0, 10)));
  }
  ASSIGN_OR_RETURN(const std::string twin,
                   FindCorrectedTwin(call, name.project, upload.request, ingested));
  if (!twin.empty()) run.spec.set_run_id(twin);
  const absl::StatusOr<bool> is_new =
      twin.empty() ? PublishRun(call.database(), run, ingested.outcome) : false;
  if (!is_new.value_or(false))
    AbandonImport(call.backend.database, ingested.outcome.run.import_id()).IgnoreError();
  RETURN_IF_ERROR(is_new.status());
  const std::string run_name = fmt::format("projects/{}/runs/{}", run.project, run.spec.run_id());
  if (!*is_new) return AnswerWithOldRun(call, run_name);
  LogInfo("run_stored", {{"run", run_name},
                         {"spans", ingested.outcome.run.span_count()},
                         {"token", call.caller.id()}});
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, run_name));
  v1::FinishUploadResponse response;
  *response.mutable_run() = WithDetails(WithLink(call, stored.run), ingested.profile);
  return response;
}

}  // namespace fabscope
