// The steps of v++, and the clocks that it chose.
#include <algorithm>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/lowered_clocks.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

constexpr int kMaxScalableClocks = 64;
constexpr int kMaxSteps = 1000;

void SetClock(std::string name, std::optional<double> requested, std::optional<double> achieved,
              BuildFacts& build) {
  if (!(requested > 0 && achieved > 0)) return;
  // The messages write `ulp_ucs/aclk` for `ulp_ucs_aclk`.
  std::ranges::replace(name, '/', '_');
  name = ToText(name);
  const auto known = std::ranges::find(*build.mutable_clocks(), name, &v1::DesignClock::name);
  if (known == build.mutable_clocks()->end() && build.clocks_size() == kMaxScalableClocks) return;
  v1::DesignClock& clock = known != build.mutable_clocks()->end() ? *known : *build.add_clocks();
  clock.set_name(name);
  Put(clock, &v1::DesignClock::set_requested_mhz, requested);
  Put(clock, &v1::DesignClock::set_achieved_mhz, achieved);
}

absl::Status ReadClocksOfXclbin(Import& import, size_t file) {
  std::string name;
  std::optional<double> requested;
  return ForEachLine(import, file, [&](std::string_view line, const Place&) {
    line = Trim(line);
    if (ConsumePrefix(line, "Name:")) {
      name = Trim(line);
      requested.reset();
    }
    if (ConsumePrefix(line, "Requested Freq:")) requested = FigureIn(line);
    if (ConsumePrefix(line, "Achieved Freq:"))
      SetClock(name, requested, FigureIn(line), *import.profile().mutable_build());
  });
}

// Keeps the step that spans the others, and those that did not pass. Returns the former's id.
absl::StatusOr<std::string> ReadSteps(Import& import, size_t file) {
  struct Begun {
    stored::v1::Step step;
    std::optional<double> start_ms;
  };
  std::map<std::string, Begun, std::less<>> steps;
  std::string first_id;
  RETURN_IF_ERROR(import.WithJsonEntries(file, [&](const Json& entry) {
    const std::optional<double> now_ms = entry["timestampMillis"].Number();
    if (const std::string id = entry["buildStep"]["cmdId"].Word(); !id.empty()) {
      if (first_id.empty()) first_id = id;
      steps[id].step.set_name(ToText(entry["buildStep"]["name"].Text()));
      steps[id].start_ms = now_ms;
    }
    const auto found = steps.find(entry["status"]["cmdId"].Text());
    if (found == steps.end()) return;
    auto& [step, start_ms] = found->second;
    std::string_view state = entry["status"]["state"].Text();
    ConsumePrefix(state, "CS_");
    step.set_state(ToText(Lower(state)));
    if (step.state() != "running" && now_ms && start_ms) step.set_duration_ms(*now_ms - *start_ms);
  }));
  if (first_id.empty()) return LacksPart("step");
  BuildFacts& build = *import.profile().mutable_build();
  // A step within one that passed may just have logged no end.
  const bool has_passed = steps[first_id].step.state() == "passed";
  for (auto& [id, begun] : steps) {
    const bool matters = id == first_id || (!has_passed && begun.step.state() != "passed");
    if (!matters || build.steps_size() == kMaxSteps) continue;
    begun.step.set_file(import.file(file).path);
    *build.add_steps() = begun.step;
  }
  return ToText(first_id);
}

absl::Status ReadStepSummary(Import& import, std::span<const size_t> files) {
  return ReadSteps(import, files.front()).status();
}

}  // namespace

void NoteLoweredClock(std::string_view message, BuildFacts& build) {
  static const Pattern kName(R"((?:clock |MHz for )'?([^\s']+?)(?:'| has an original|\. ))");
  static const Pattern kRequested(R"((?:original frequency equal to|targeting) ([\d.]+) MHz)");
  static const Pattern kAchieved(R"(automatically changed to ([\d.]+) MHz)");
  SetClock(std::string(Find(message, kName)), FigureIn(Find(message, kRequested)),
           FigureIn(Find(message, kAchieved)), build);
}

absl::Status ReadLinkerFiles(Import& import) {
  for (int i = 0; i < import.profile().files_size(); ++i) {
    const v1::RunFile& file = import.profile().files(i);
    if (file.use() != v1::FILE_USE_IMPORTED) continue;
    if (file.format() == "xclbin_info") RETURN_IF_ERROR(ReadClocksOfXclbin(import, i));
    if (file.format() != "link_summary") continue;
    // Its own format has counted any damage.
    if (const absl::StatusOr<std::string> id = ReadSteps(import, i); id.ok())
      import.profile().mutable_build()->add_link_ids(*id);
  }
  return absl::OkStatus();
}

const Format kStepSummary{
    .id = "build_summary",
    .title = "summary of a build step",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kStepSummary.id, head); },
    .read = ReadStepSummary};

}  // namespace fabscope::build
