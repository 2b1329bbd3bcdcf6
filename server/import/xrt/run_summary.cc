// The run summary: a JSON index of a run's files, with the design's metadata in hex.
#include <algorithm>
#include <map>

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/import.h"
#include "server/import/parse/json.h"
#include "server/import/xrt/design.h"
#include "server/import/xrt/embedded_profile.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/preamble.h"
#include "server/import/xrt/stamp.h"

namespace fabscope::xrt {
namespace {

std::optional<FileRole> RoleOfType(std::string_view type) {
  static const std::map<std::string_view, FileRole> kRoles = {
      {"PROFILE", FileRole::kSummary},
      {"PROFILE_SUMMARY", FileRole::kSummary},
      {"TRACE", FileRole::kTrace},
      {"VP_TRACE", FileRole::kTrace},
      {"XRT_POWER_PROFILE", FileRole::kTrace},
      {"AIE_EVENT_TRACE", FileRole::kTrace},
      {"AIE_EVENT_RUNTIME_CONFIG", FileRole::kContext},
      {"AIE_PROFILE", FileRole::kCompanion},
      {"AIE_RUNTIME_STATUS", FileRole::kCompanion},
      {"PL_DEADLOCK_DIAGNOSIS", FileRole::kCompanion},
      {"KERNEL_PROFILE", FileRole::kCompanion},
      {"KERNEL_TRACE", FileRole::kCompanion},
      {"VITIS_AI_PROFILE", FileRole::kCompanion},
      {"WAVEFORM_DATABASE", FileRole::kUnsupported},
      {"WAVEFORM_CONFIGURATION", FileRole::kUnsupported},
  };
  const auto found = kRoles.find(type);
  return found == kRoles.end() ? std::nullopt : std::optional(found->second);
}

// The first string member of this name, in JSON that may be cut short.
std::string FindString(re2::StringPiece json, std::string_view key) {
  std::string value;
  RE2::PartialMatch(json, RE2(fmt::format(R"re("{}"\s*:\s*"?([\w.]*))re", key), RE2::Latin1),
                    &value);
  return value;
}

std::vector<ListedFile> FindListedFiles(re2::StringPiece json) {
  static const RE2 kList(R"("files"\s*:\s*\[)", RE2::Latin1);
  static const RE2 kEntry(R"(\s*,?\s*(\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}))", RE2::Latin1);
  std::vector<ListedFile> files;
  if (!RE2::FindAndConsume(&json, kList)) return files;
  simdjson::dom::parser parser;
  constexpr size_t kMaxListed = 10'000;
  for (std::string text; files.size() < kMaxListed && RE2::Consume(&json, kEntry, &text);) {
    const absl::StatusOr<Json> entry = Json::Parse(parser, text);
    if (!entry.ok()) continue;
    const std::string_view name = (*entry)["name"].Text();
    const std::optional<FileRole> role = RoleOfType((*entry)["type"].Text());
    files.push_back({.name = std::string(name),
                     .role = role,
                     .may_be_empty = IsPerCardFileName(BaseName(name)),
                     .problem = role == FileRole::kUnsupported ? kWaveformProblem : ""});
  }
  return files;
}

// The head is seldom the whole document, so it is searched, not parsed.
std::optional<Identity> RecogniseRunSummary(const FileHead& head) {
  if (!head.title.starts_with('{') || !Contains(head.bytes, "\"schema_version\"")) {
    return std::nullopt;
  }
  const re2::StringPiece json(head.bytes.data(), head.bytes.size());
  const std::string source = FindString(json, "source");
  Stamp stamp{.process_id = ParseInt(FindString(json, "PID")),
              .epoch_ms = ParseEpochMs(FindString(json, "timestamp")),
              .lists_all = source == "vp"};
  if (!stamp.epoch_ms) stamp.epoch_ms = ParseEpochMs(FindString(json, "epochTime"));
  Identity identity{.role = FileRole::kIndex,
                    .stage = ReadStage::kIndex,
                    .listed = FindListedFiles(json),
                    .details = stamp};
  // The AI Engine simulators write run summaries too, of other sources and types.
  if (source != "vp" && source != "ocl" &&
      std::ranges::none_of(identity.listed, [](auto& file) { return file.role.has_value(); })) {
    return std::nullopt;
  }
  return identity;
}

absl::Status ReadDesign(std::string_view hex, std::string_view path, Import& import) {
  ASSIGN_OR_RETURN(std::optional<v1::Design> design,
                   ReadSystemMetadata(absl::HexStringToBytes(AbslView(hex)), path, import));
  // Each hardware context has a diagram, though several may have loaded one xclbin.
  const auto is_same = [&](const v1::Design& known) {
    return known.xclbin() == design->xclbin() && known.link_id() == design->link_id();
  };
  if (design && std::ranges::none_of(import.profile().designs(), is_same))
    *import.profile().add_designs() = *std::move(design);
  return absl::OkStatus();
}

absl::Status ReadRunSummary(Import& import, std::span<const size_t> files) {
  const InputFile& file = import.file(files.front());
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  simdjson::dom::parser parser;
  const absl::StatusOr<Json> root = Json::Parse(parser, text);
  if (!root.ok() && IsCutJson(text)) {
    import.MarkCutOff({file.path, std::ranges::count(text, '\n') + 1}, "inside its JSON");
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(root.status());

  import.environment().set_target(ParseTarget((*root)["generation"]["target"].Text()));
  std::vector<Json> diagrams = (*root)["system_diagrams"].Items();
  diagrams.push_back((*root)["system_diagram"]);
  for (const Json& diagram : diagrams) {
    RETURN_IF_ERROR(ReadDesign(diagram["payload_16bitEnc"].Text(), file.path, import));
  }
  if (import.set().HasSummary() || !import.profile().reported_tables().empty())
    return absl::OkStatus();
  return InContext(file.path, ReadEmbeddedProfile((*root)["profile"], file.path, import));
}

}  // namespace

const Format kRunSummary{.id = "xrt_run_summary",
                         .title = "run summary",
                         .recognise = RecogniseRunSummary,
                         .read = ReadRunSummary};

}  // namespace fabscope::xrt
