// Which AI Engine files make up a run.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "server/import/aie/formats.h"

namespace fabscope::aie {
namespace {

using FormatList = std::initializer_list<const Format*>;

bool IsOf(const InputFile& file, FormatList formats) {
  return std::ranges::count(formats, file.format) > 0;
}

bool HasTraceFormat(const InputFile& file) { return IsOf(file, {&kRawTrace, &kVcd, &kEdgeJson}); }

// The file whose path ends most like `path`, which is as the uploader's machine has it.
absl::StatusOr<InputFile*> FileNamed(std::vector<InputFile>& files, std::string_view path) {
  InputFile* best = nullptr;
  ptrdiff_t longest = 0;
  for (InputFile& file : files) {
    const ptrdiff_t shared =
        std::mismatch(path.rbegin(), path.rend(), file.path.rbegin(), file.path.rend()).first -
        path.rbegin();
    if (BaseName(file.path) != BaseName(path) || shared <= longest) continue;
    best = &file;
    longest = shared;
  }
  if (best == nullptr) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "{} is not among the uploaded files; name it or its folder too", path);
  }
  return best;
}

void Forget(InputFile& file) {
  file.format = nullptr;
  file.identity = {};
}

absl::Status KeepOnlyConfig(std::vector<InputFile>& files, std::string_view path) {
  ASSIGN_OR_RETURN(const InputFile* chosen, FileNamed(files, path));
  if (!IsOf(*chosen, {&kMlir, &kTraceConfig, &kEdgeJson})) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "{} is no trace configuration of an AI Engine; name the generated MLIR, "
                "aie_event_runtime_config.json or the JSON of mlir-aie's parser",
                chosen->path);
  }
  for (InputFile& file : files) {
    if (&file != chosen && IsOf(file, {&kMlir, &kTraceConfig})) Forget(file);
  }
  return absl::OkStatus();
}

absl::Status KeepOnlyTrace(std::vector<InputFile>& files, std::string_view path) {
  ASSIGN_OR_RETURN(InputFile* const chosen, FileNamed(files, path));
  if (chosen->format == &kLayerTimes) {
    for (InputFile& file : files) {
      if (&file != chosen && file.format == &kLayerTimes) Forget(file);
    }
    return absl::OkStatus();
  }
  // The user's word counts for more than the start of the file, which may be all padding.
  if (IsOf(*chosen, {nullptr, &kRawTrace}) && !chosen->Is(FileRole::kTrace)) {
    chosen->format = &kRawTrace;
    chosen->identity = {.stage = ReadStage::kArray, .details = chosen->identity.details};
  }
  if (!HasTraceFormat(*chosen)) {
    return Fail(
        v1::ERROR_REASON_BAD_REQUEST,
        "{} is no trace of an AI Engine; name a raw trace, a VCD or the JSON of mlir-aie's parser",
        chosen->path);
  }
  for (InputFile& file : files) {
    const bool names_its_slots = file.format == &kEdgeJson && chosen->format == &kRawTrace &&
                                 FolderOf(file.path) == FolderOf(chosen->path);
    if (&file != chosen && HasTraceFormat(file) && !names_its_slots) Forget(file);
  }
  return absl::OkStatus();
}

std::vector<InputFile*> ReadFilesOf(std::vector<InputFile>& files, FormatList formats) {
  std::vector<InputFile*> found;
  for (InputFile& file : files) {
    if (file.verdict == Verdict::kRead && IsOf(file, formats)) found.push_back(&file);
  }
  return found;
}

void LeaveOut(std::vector<InputFile>& files, FormatList formats) {
  for (InputFile* file : ReadFilesOf(files, formats)) file->verdict = Verdict::kUnrelated;
}

}  // namespace

absl::Status ApplyFileOptions(const v1::ArrayOptions& options, std::vector<InputFile>& files) {
  if (!options.config().empty()) RETURN_IF_ERROR(KeepOnlyConfig(files, options.config()));
  if (!options.trace().empty()) RETURN_IF_ERROR(KeepOnlyTrace(files, options.trace()));
  // Beside a raw trace, the parser's JSON only names the slots, in whatever folder it lies.
  const bool has_raw = std::ranges::any_of(files, [](const InputFile& file) {
    return file.format == &kRawTrace && file.Is(FileRole::kTrace);
  });
  for (InputFile& file : files) {
    if (has_raw && file.format == &kEdgeJson)
      file.identity = {.role = FileRole::kContext, .stage = ReadStage::kArray, .slot = "slots"};
  }
  // A design with nothing measured is a run that shows its graph.
  const bool has_figures = std::ranges::any_of(files, [](const InputFile& file) {
    return file.format != nullptr && !file.Is(FileRole::kContext);
  });
  for (InputFile& file : files) {
    if (!has_figures && file.format == &kMlir) file.identity.role = FileRole::kCompanion;
  }
  return absl::OkStatus();
}

absl::Status ChooseArrayFiles(std::vector<InputFile>& files) {
  std::vector<std::string_view> traces;
  bool in_series = false;
  bool on_hardware = false;
  for (const InputFile& file : files) {
    if (file.verdict != Verdict::kRead) continue;
    on_hardware = on_hardware || file.Is(FileRole::kIndex) || file.Is(FileRole::kSummary) ||
                  IsOf(file, {&kRawTrace, &kEdgeJson});
    if (!HasTraceFormat(file) || !file.Is(FileRole::kTrace)) continue;
    if (file.identity.series.empty() || !std::exchange(in_series, true))
      traces.push_back(file.path);
  }
  if (const auto timelines = ReadFilesOf(files, {&kLayerTimes}); timelines.size() > 1) {
    for (const InputFile* file : timelines) traces.push_back(file->path);
  } else if (timelines.empty()) {
    LeaveOut(files, {&kLayerNames});
  }
  if (traces.size() > 1) {
    traces.resize(std::min<size_t>(traces.size(), 20));
    return Fail(v1::ERROR_REASON_SEVERAL_RUNS,
                "these are separate AI Engine traces; choose one with --trace:\n  {}",
                fmt::join(traces, "\n  "));
  }
  if (ReadFilesOf(files, {&kRawTrace}).empty()) LeaveOut(files, {&kTraceConfig, &kTimestamps});
  const std::vector<InputFile*> designs = ReadFilesOf(files, {&kMlir});
  if (ReadFilesOf(files, {&kRawTrace, &kEdgeJson}).empty() && !designs.empty() &&
      designs.front()->Is(FileRole::kContext))
    LeaveOut(files, {&kMlir});
  if (!ReadFilesOf(files, {&kRawTrace, &kEdgeJson}).empty()) LeaveOut(files, {&kFunctionProfile});
  const bool has_vcd = !ReadFilesOf(files, {&kVcd}).empty();
  if (on_hardware && !has_vcd)
    LeaveOut(files, {&kSimulatorSummary, &kSimulatorLog, &kSimulatorOptions, &kThroughputJson,
                     &kStampedOutput});
  if (on_hardware || has_vcd) LeaveOut(files, {&kDeadlockText});
  if (has_vcd && !on_hardware) LeaveOut(files, {&kStatusText, &kStatusJson, &kCounterCsv});
  return absl::OkStatus();
}

}  // namespace fabscope::aie
