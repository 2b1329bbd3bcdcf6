#include "client/cli/upload/plan.h"

#include <set>

#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {
namespace {

constexpr size_t kHeadBytes = 4 << 10;
// Well within a server's limits.
constexpr size_t kBatchBytes = 8 << 20;
constexpr int kBatchFiles = 5000;

class Planner {
 public:
  Planner(Connection& server, const v1::CreateUploadRequest& upload, LocalFiles& files)
      : server_(server), upload_(upload), files_(files) {}

  absl::StatusOr<v1::PlanUploadResponse> Plan() {
    std::set<std::string> candidates;
    for (const auto& [path, file] : files_.by_path()) candidates.insert(path);
    RETURN_IF_ERROR(Ask(candidates));
    // The files that matter were spread over several answers, or not all offered yet.
    const std::set<std::string> listed = listed_;
    bool added = false;
    for (const std::string& path : listed) added = files_.AddListed(path) || added;
    if (added || batches_ > 1) {
      candidates = listed;
      for (const auto& [path, plan] : plans_) {
        if (plan.send() || !plan.format().empty()) candidates.insert(path);
      }
      RETURN_IF_ERROR(Ask(candidates, /*in_batches=*/false));
    }
    for (const auto& [path, file] : files_.by_path()) {
      if (file.unreadable && (file.named || listed_.contains(path))) {
        return MakeError(v1::ERROR_REASON_UNREADABLE_FILE, file.left_out);
      }
    }
    return Merged();
  }

 private:
  absl::Status Ask(const std::set<std::string>& paths, bool in_batches = true) {
    v1::PlanUploadRequest request;
    request.set_parent(upload_.parent());
    *request.mutable_array() = upload_.spec().array();
    size_t bytes = 0;
    for (const std::string& path : paths) {
      const auto found = files_.by_path().find(path);
      if (found == files_.by_path().end() || !found->second.left_out.empty()) continue;
      const LocalFile& file = found->second;
      if (in_batches && (bytes > kBatchBytes || request.files_size() == kBatchFiles)) {
        RETURN_IF_ERROR(AskBatch(request));
        request.clear_files();
        bytes = 0;
      }
      absl::StatusOr<FileStart> start =
          ReadFileStart(file.source, file.named ? kNamedHeadBytes : kHeadBytes);
      RETURN_IF_ERROR(start.status());
      bytes += path.size() + start->bytes.size();
      v1::OfferedFile& offered = *request.add_files();
      offered.set_path(path);
      offered.set_named(file.named);
      offered.set_head(std::move(start->bytes));
    }
    return AskBatch(request);
  }

  absl::Status AskBatch(const v1::PlanUploadRequest& request) {
    ASSIGN_OR_RETURN(last_, server_.Call(&v1::UploadService::Stub::PlanUpload, request));
    for (const v1::FilePlan& plan : last_.files()) plans_[plan.path()] = plan;
    listed_.insert(last_.listed_paths().begin(), last_.listed_paths().end());
    ++batches_;
    return absl::OkStatus();
  }

  v1::PlanUploadResponse Merged() {
    v1::PlanUploadResponse merged = last_;
    merged.clear_files();
    for (auto& [path, file] : files_.by_path()) {
      v1::FilePlan& plan = *merged.add_files() = plans_[path];
      plan.set_path(path);
      if (!file.left_out.empty()) {
        plan.set_reason(file.left_out);
      } else if (!plan.send() && file.included) {
        plan.set_send(true);
        plan.set_reason("matches --include");
      } else if (!plan.send()) {
        file.left_out = plan.reason();
      }
    }
    return merged;
  }

  Connection& server_;
  const v1::CreateUploadRequest& upload_;
  LocalFiles& files_;
  std::map<std::string, v1::FilePlan> plans_;
  std::set<std::string> listed_;
  v1::PlanUploadResponse last_;
  int batches_ = 0;
};

}  // namespace

absl::StatusOr<v1::PlanUploadResponse> PlanLocalFiles(Connection& server,
                                                      const v1::CreateUploadRequest& upload,
                                                      LocalFiles& files) {
  if (files.none_asked()) return v1::PlanUploadResponse();
  return Planner(server, upload, files).Plan();
}

}  // namespace fabscope::cli
