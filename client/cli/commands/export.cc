#include <unistd.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/new_file.h"
#include "fabscope/v1/timeline.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct ExportFlags {
  v1::ExportTraceRequest request;
  std::string output;
};

absl::Status Export(Session& session, const ExportFlags& flags) {
  if (session.format() == "markdown") {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "an export is Chrome trace JSON or CSV; give --format json or --format csv");
  }
  v1::ExportTraceRequest request = flags.request;
  const bool as_csv = session.format() == "csv" ||
                      (session.format() == "table" && Lower(flags.output).ends_with(".csv"));
  request.set_format(as_csv ? v1::EXPORT_FORMAT_CSV : v1::EXPORT_FORMAT_CHROME_JSON);
  if (flags.output.empty() && isatty(STDOUT_FILENO) == 1) {
    return Fail(
        v1::ERROR_REASON_BAD_REQUEST,
        "an export is too long for a terminal; name a file with --output, or give --output -");
  }
  std::optional<NewFile> file;
  if (!flags.output.empty() && flags.output != "-") file.emplace(flags.output);
  RETURN_IF_ERROR(session.server().Stream(&v1::TimelineService::Stub::ExportTrace, request,
                                          [&](const v1::FileChunk& chunk) {
                                            for (const std::string& note : chunk.notes())
                                              Tell("note: " + note);
                                            if (file) return file->Append(chunk.data());
                                            fmt::print("{}", chunk.data());
                                          }));
  return file ? file->Finish() : absl::OkStatus();
}

}  // namespace

void AddExportCommand(Commands& commands) {
  const auto command =
      commands.Add("export", "Write a run's spans for Perfetto, or with --format csv as CSV",
                   "radar/latest --output trace.json", Export);
  v1::ExportTraceRequest& request = command.flags.request;
  AddRunArgument(command.command, "RUN", *request.mutable_run());
  command.command
      .add_option("-o,--output", command.flags.output,
                  "The file to write, in place of standard output; *.csv gets CSV")
      ->type_name("FILE");
  AddWindowOptions(command.command, *request.mutable_window());
  AddFilterOptions(command.command, *request.mutable_filter());
}

}  // namespace fabscope::cli
