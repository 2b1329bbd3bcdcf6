#include "client/cli/upload/spool.h"

#include <fstream>
#include <sstream>

#include <sys/stat.h>

#include "base/ids.h"
#include "base/json.h"
#include "base/text.h"
#include "client/cli/upload/offer.h"
#include "client/cli/upload/spool_folder.h"
#include "client/cli/upload/transfer.h"

namespace fabscope::cli {
namespace {

namespace fs = std::filesystem;

// The run itself is at fault, so it must not hold up the later ones.
bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsAlreadyExists(status) ||
         absl::IsResourceExhausted(status);
}

absl::Status WriteText(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text << std::flush;
  return file ? absl::OkStatus() : SpoolWriteFailure(path);
}

absl::Status CopyUnchanged(const FileContent& content, const fs::path& target) {
  constexpr int64_t kStretchBytes = 2 << 20;
  ASSIGN_OR_RETURN(const std::vector<PieceDigest> digests, DigestPieces(content, kStretchBytes));
  std::ofstream copy(target, std::ios::binary);
  int64_t offset = 0;
  for (const PieceDigest& digest : digests) {
    ASSIGN_OR_RETURN(const std::string bytes, content.Read(offset, kStretchBytes));
    if (DigestOfPiece(bytes) != digest) return content.ChangeError();
    if (!(copy << bytes)) break;
    offset += kStretchBytes;
  }
  return copy.flush() ? absl::OkStatus() : SpoolWriteFailure(target);
}

// Of such a file the server wants only the name.
bool CountsByNameAlone(const LocalFile& file) {
  return file.signature != nullptr && file.signature->head_bytes() == 0 && !file.included;
}

// Everything that the process makes meanwhile is its owner's alone.
class PrivateByDefault {
 public:
  PrivateByDefault() : before_(umask(S_IRWXG | S_IRWXO)) {}
  PrivateByDefault(const PrivateByDefault&) = delete;
  PrivateByDefault& operator=(const PrivateByDefault&) = delete;
  ~PrivateByDefault() { umask(before_); }

 private:
  mode_t before_;
};

absl::Status WriteRun(v1::CreateUploadRequest request, LocalFiles& files, const fs::path& run) {
  const PrivateByDefault privacy;
  ASSIGN_OR_RETURN(const Offer offer, OfferFiles(files, request.spec().array()));
  if (!files.none_asked()) fs::create_directory(run / "files");
  std::string named_paths;
  std::vector<const FileContent*> copied;
  for (const auto& [path, head] : offer) {
    LocalFile& file = files.by_path().at(path);
    const fs::path target = run / "files" / path;
    fs::create_directories(target.parent_path());
    if (CountsByNameAlone(file)) {
      RETURN_IF_ERROR(WriteText(target, ""));
    } else {
      // A damaged file may be no part of the run, which only the server can tell. It stays packed.
      const absl::Status unpacked = files.Decompress(file);
      if (file.named || file.listed) RETURN_IF_ERROR(unpacked);
      RETURN_IF_ERROR(CopyUnchanged(file.content, target));
      copied.push_back(&file.content);
    }
    if (file.included) request.add_files()->set_path(path);
    if (file.named) named_paths += path + '\0';
  }
  for (const FileContent* content : copied) RETURN_IF_ERROR(content->CheckUnchanged());
  RETURN_IF_ERROR(WriteText(run / "named", named_paths));
  return WriteText(run / "upload.json", ToJson(request, JsonLayout::kIndented));
}

absl::StatusOr<v1::FinishUploadResponse> SendWaitingRun(Connection& server, const fs::path& run) {
  v1::CreateUploadRequest request;
  RETURN_IF_ERROR(FromJson(
      (std::ostringstream() << std::ifstream(run / "upload.json").rdbuf()).str(), request));
  std::vector<std::string> arguments;
  if (fs::exists(run / "files")) arguments.push_back(run / "files");
  ASSIGN_OR_RETURN(LocalFiles files, LocalFiles::Collect(arguments, {}));
  for (const v1::UploadFile& included : request.files()) {
    if (files.by_path().contains(included.path()))
      files.by_path().at(included.path()).included = true;
  }
  std::ifstream named(run / "named");
  for (std::string path; std::getline(named, path, '\0');) {
    if (files.by_path().contains(path)) files.by_path().at(path).named = true;
  }
  request.clear_files();
  return SendRun(server, request, files);
}

}  // namespace

absl::StatusOr<std::string> Spool::Keep(const v1::CreateUploadRequest& request,
                                        LocalFiles& files) const {
  // What the server would refuse is better refused now, while somebody is watching.
  RETURN_IF_ERROR(
      CheckId("a project's name", request.parent().substr(request.parent().find('/') + 1)));
  if (!request.spec().run_id().empty())
    RETURN_IF_ERROR(CheckId("a run's name", request.spec().run_id()));
  ASSIGN_OR_RETURN(const SpoolFolder folder, SpoolFolder::Open(folder_));
  if (absl::Status written = WriteRun(request, files, folder.BeginRun()); !written.ok()) {
    folder.DiscardUnpublished();
    return written;
  }
  ASSIGN_OR_RETURN(const fs::path kept, folder.Publish(request.request_id()));
  return kept.string();
}

Spool::Flushed Spool::Flush(Connection& server) const {
  const absl::StatusOr<SpoolFolder> folder = SpoolFolder::Open(folder_);
  if (!folder.ok()) return {.status = folder.status()};
  Flushed flushed;
  std::string refusals;
  for (const auto& [number, run] : folder->WaitingRuns()) {
    // It could link to this account's files, and have them sent.
    if (!IsOwn(run)) {
      refusals += fmt::format("{} is another account's; flush it as that one\n", run.string());
      continue;
    }
    const absl::StatusOr<v1::FinishUploadResponse> finished = SendWaitingRun(server, run);
    if (finished.ok()) {
      *flushed.sent.add_runs() = finished->run();
      SpoolFolder::Remove(run);
    } else if (absl::IsPermissionDenied(finished.status())) {
      // Jobs of several projects may share a spool, each with its own token.
      refusals += fmt::format("{} waits for another token; flush it with one of its project: {}\n",
                              run.string(), MessageOf(finished.status()));
    } else if (!IsRefusal(finished.status())) {
      flushed.status =
          absl::Status(finished.status().code(), refusals + MessageOf(finished.status()));
      return flushed;
    } else {
      const fs::path rejected = folder->Reject(run);
      refusals += fmt::format(
          "a waiting run was refused and is now in {}; mend and upload its files, or remove it: "
          "{}\n",
          rejected.string(), MessageOf(finished.status()));
    }
  }
  if (!refusals.empty())
    flushed.status = MakeError(v1::ERROR_REASON_BAD_REQUEST, std::string(Trim(refusals)));
  return flushed;
}

}  // namespace fabscope::cli
