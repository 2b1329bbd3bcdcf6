#include "client/cli/upload/plan.h"

#include "client/cli/upload/offer.h"
#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {
namespace {

// Well within a server's limits.
constexpr size_t kBatchBytes = 8 << 20;
constexpr size_t kBatchFiles = 5000;

std::vector<Offer> InBatches(const Offer& offer) {
  std::vector<Offer> batches(1);
  size_t bytes = 0;
  for (const auto& [path, head] : offer) {
    if (bytes > kBatchBytes || batches.back().size() == kBatchFiles) {
      batches.emplace_back();
      bytes = 0;
    }
    batches.back()[path] = head;
    bytes += path.size() + head.size();
  }
  return batches;
}

class Planner {
 public:
  Planner(Connection& server, const v1::CreateUploadRequest& upload, LocalFiles& files)
      : server_(server), upload_(upload), files_(files) {}

  absl::StatusOr<v1::PlanUploadResponse> Plan(const Offer& offer) {
    const std::vector<Offer> batches = InBatches(offer);
    if (batches.size() == 1) return Ask(offer);
    // The files that matter are spread over the batches, and must be judged together.
    Offer narrowed;
    for (const Offer& batch : batches) {
      ASSIGN_OR_RETURN(const v1::PlanUploadResponse answer, Ask(batch));
      for (const v1::FilePlan& plan : answer.files()) {
        const auto file = offer.find(plan.path());
        if (file != offer.end() && (plan.send() || !plan.format().empty())) narrowed.insert(*file);
      }
      for (const std::string& path : answer.listed_paths()) {
        if (const auto file = offer.find(path); file != offer.end()) narrowed.insert(*file);
      }
    }
    return Ask(narrowed);
  }

 private:
  absl::StatusOr<v1::PlanUploadResponse> Ask(const Offer& offer) {
    v1::PlanUploadRequest request;
    request.set_parent(upload_.parent());
    *request.mutable_array() = upload_.spec().array();
    request.set_withheld_count(std::ssize(files_.by_path()) - std::ssize(offer));
    for (const auto& [path, head] : offer) {
      v1::OfferedFile& offered = *request.add_files();
      offered.set_path(path);
      offered.set_named(files_.by_path().at(path).named);
      offered.set_head(head);
    }
    return server_.Call(&v1::UploadService::Stub::PlanUpload, request);
  }

  Connection& server_;
  const v1::CreateUploadRequest& upload_;
  LocalFiles& files_;
};

// Whatever a server answers, only a file that was offered is sent.
void ListEveryFile(const Offer& offer, LocalFiles& files, v1::PlanUploadResponse& answer) {
  std::map<std::string, v1::FilePlan> answered;
  for (const v1::FilePlan& plan : answer.files()) answered[plan.path()] = plan;
  answer.clear_files();
  for (const auto& [path, file] : files.by_path()) {
    v1::FilePlan& plan = *answer.add_files();
    const bool was_offered = offer.contains(path);
    if (was_offered) plan = answered[path];
    plan.set_path(path);
    if (was_offered && file.included && !plan.send()) {
      plan.set_send(true);
      plan.set_reason("matches --include");
    }
    if (was_offered && !plan.send() && !plan.reason().empty())
      plan.mutable_reason()->append("; the server saw its start");
    if (plan.reason().empty()) plan.set_reason(WhyWithheld(file));
  }
}

}  // namespace

absl::StatusOr<v1::PlanUploadResponse> PlanLocalFiles(Connection& server,
                                                      const v1::CreateUploadRequest& upload,
                                                      LocalFiles& files) {
  if (files.none_asked()) return v1::PlanUploadResponse();
  v1::ListSignaturesRequest request;
  request.set_parent(upload.parent());
  ASSIGN_OR_RETURN(const v1::ListSignaturesResponse signatures,
                   server.Call(&v1::UploadService::Stub::ListSignatures, request));
  files.MatchAgain(signatures);
  ASSIGN_OR_RETURN(const Offer offer, OfferFiles(files, upload.spec().array()));
  ASSIGN_OR_RETURN(v1::PlanUploadResponse plan, Planner(server, upload, files).Plan(offer));
  ListEveryFile(offer, files, plan);
  // A build can fail before it writes a report, and is a run all the same.
  if (upload.spec().failed() && plan.run_folders().empty()) {
    plan.clear_refusal();
    for (v1::FilePlan& file : *plan.mutable_files()) {
      if (file.send()) file.set_reason("no run by itself");
      file.set_send(false);
    }
  }
  return plan;
}

}  // namespace fabscope::cli
