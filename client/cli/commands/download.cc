#include <filesystem>

#include "base/paths.h"
#include "base/sha256.h"
#include "client/cli/commands/commands.h"
#include "client/cli/new_file.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

namespace fs = std::filesystem;

struct DownloadFlags {
  v1::GetRunRequest request;
  std::string folder;
  bool force = false;
};

absl::Status CheckTarget(const fs::path& folder, const std::string& path, bool force) {
  if (!IsSafePath(path))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the path '{}' would leave the folder; check that --server is one that you trust",
                path);
  for (std::string_view part = FolderOf(path); !part.empty(); part = FolderOf(part)) {
    if (!fs::is_symlink(folder / part)) continue;
    return Fail(
        v1::ERROR_REASON_BAD_REQUEST,
        "{} is a link, which could lead out of the folder; remove it, or choose another --output",
        (folder / part).string());
  }
  if (force || !fs::exists(fs::symlink_status(folder / path))) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "{} exists; choose another --output, or replace it with --force",
              (folder / path).string());
}

absl::Status SaveFile(Connection& server, const v1::Run& run, const v1::RunFile& file,
                      const fs::path& target) {
  fs::create_directories(target.parent_path());
  // A link to a device would be written through.
  if (fs::is_symlink(target)) fs::remove(target);
  NewFile output(target);
  Sha256 digest;
  v1::DownloadFileRequest request;
  request.set_run(run.name());
  request.set_path(file.path());
  RETURN_IF_ERROR(
      server.Stream(&v1::RunService::Stub::DownloadFile, request, [&](const v1::FileChunk& chunk) {
        output.Append(chunk.data());
        digest.Add(chunk.data());
      }));
  if (digest.Hex() != file.sha256()) {
    return Fail(v1::ERROR_REASON_DAMAGED_DATA,
                "{} does not have the digest that it was uploaded with; try again, and if it stays "
                "so, upload the run anew",
                file.path());
  }
  return output.Finish();
}

absl::Status Download(Session& session, const DownloadFlags& flags) {
  ASSIGN_OR_RETURN(const v1::Run run,
                   session.server().Call(&v1::RunService::Stub::GetRun, flags.request));
  const fs::path folder = flags.folder.empty() ? BaseName(run.name()) : flags.folder;
  for (const v1::RunFile& file : run.files())
    RETURN_IF_ERROR(CheckTarget(folder, file.path(), flags.force));
  google::protobuf::Struct answer;
  (*answer.mutable_fields())["run"].set_string_value(run.name());
  google::protobuf::ListValue& saved = *(*answer.mutable_fields())["files"].mutable_list_value();
  for (const v1::RunFile& file : run.files()) {
    RETURN_IF_ERROR(SaveFile(session.server(), run, file, folder / file.path()));
    saved.add_values()->set_string_value(ToText((folder / file.path()).string(), SIZE_MAX));
  }
  session.Print(answer, {{fmt::format("Saved {} of {} in {}", Counted(run.files_size(), "file"),
                                      run.name(), folder.string())}});
  return absl::OkStatus();
}

}  // namespace

void AddDownloadCommand(Commands& commands) {
  const auto download = commands.Add("download", "Save a run's files, byte for byte",
                                     "radar/latest --output /tmp/run", Download);
  AddRunArgument(download.command, "RUN", *download.flags.request.mutable_name());
  download.command
      .add_option("-o,--output", download.flags.folder,
                  "The folder to save in; by default one named after the run")
      ->type_name("DIR");
  download.command.add_flag("--force", download.flags.force, "Replace files that exist");
}

}  // namespace fabscope::cli
