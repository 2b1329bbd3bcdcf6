#include "server/import/build/choice.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/sha256.h"
#include "base/text.h"
#include "server/import/build/dates.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

using enum stored::v1::Stage;

// HLS wraps a kernel in this design to implement it alone.
constexpr std::string_view kExportDesign = "bd_0_wrapper";

// The last word that names a stage counts, since a design's own name comes first.
Stage StageInName(std::string_view name) {
  static const Pattern kPostRoute(R"(route[d_]*phys)");
  static const Pattern kWord(
      R"(.*(?:^|[^a-z])(?:post)?(routed?|placed?|phys_?opt(?:ed)?|synth(?:ed|esis|esized)?|init|opted)(?:$|[^a-z]))");
  const std::string lower = Lower(name);
  static const Pattern kBefore(R"((^|[^a-z])(pre|before)[_-]?(route|place))");
  if (RE2::PartialMatch(lower, kBefore)) return STAGE_UNSPECIFIED;
  if (RE2::PartialMatch(lower, kPostRoute)) return STAGE_OPTIMISED;
  const std::string_view word = Find(lower, kWord);
  if (word.empty()) return STAGE_UNSPECIFIED;
  if (word.starts_with('r')) return STAGE_ROUTED;
  return word.starts_with('p') ? STAGE_PLACED : STAGE_SYNTHESISED;
}

// With a shell, a design's state is the shell's. It is never earlier than the truth, though.
Stage StageOfReport(std::string_view path, std::string_view command, std::string_view state) {
  static const Pattern kWrittenTo(R"(-file +\{?(?:\S*[/\\])?(\S+))");
  const Stage by_state = StageInName(state);
  if (by_state == STAGE_SYNTHESISED || EqualsIgnoringCase(state, "optimized"))
    return STAGE_SYNTHESISED;
  for (const std::string_view name : {BaseName(path), Find(command, kWrittenTo)}) {
    if (const Stage stage = StageInName(name); stage != STAGE_UNSPECIFIED) return stage;
  }
  return Contains(Lower(state), "physopt postroute") ? STAGE_OPTIMISED : by_state;
}

std::string_view KindOfUtilisation(std::string_view command) {
  if (command.starts_with("report_accelerator")) return kByKernel;
  if (Contains(command, " -hier")) return kByInstance;
  return Contains(command, " -slr") ? kByDie : kFlat;
}

ReportHead DescribeVivadoReport(std::string_view format, const FileHead& head) {
  const auto field = [&](std::string_view name) {
    return Find(head.start(), Pattern(fmt::format(R"(\| {} *:([^\r\n]*))", name).c_str()));
  };
  const std::string_view command = field("Command");
  ReportHead report{.kind = std::string(format == kTimingSummary.id ? kTimingSummary.title
                                        : format == kPower.id       ? kPower.title
                                                                    : KindOfUtilisation(command)),
                    .date = ParseReportDate(field("Date")),
                    .is_partial = Contains(command, " -cells") || Contains(command, " -pblocks")};
  Origin& origin = report.origin;
  origin.set_file(std::string(head.path));
  origin.set_stage(StageOfReport(head.path, command, field("Design State")));
  origin.set_design(ToText(field("Design")));
  origin.set_device(ToText(field("Device")));
  origin.set_is_kernel_alone(origin.design() == kExportDesign);
  report.copy_key = fmt::format("{} {} {}", origin.design(), field("Date"), command);
  return report;
}

void LeaveOut(InputFile& file, std::string reason) {
  file.verdict = Verdict::kUnrelated;
  file.reason = std::move(reason);
}

struct Candidate {
  InputFile* file;
  ReportHead head;
};

bool IsOfOneIp(const Candidate& report, size_t designs) {
  static const Pattern kRunOfIp(R"(_rm_synth_1[/_]|(^|/)link/syn/)");
  static const Pattern kIpOfLinker(
      R"(^(ulp|pfm_dynamic|vitis_design|bd_[0-9a-f]{4})_.*_\d+$|_(xbar|auto_[a-z]{2}|\d+)_\d+$)");
  static const Pattern kNumbered(R"(_\d+$)");
  const Origin& origin = report.head.origin;
  if (origin.stage() > STAGE_SYNTHESISED) return false;
  return Contains(report.file->path, origin.design() + "_synth_1") ||
         RE2::PartialMatch(report.file->path, kRunOfIp) ||
         RE2::PartialMatch(origin.design(), kIpOfLinker) ||
         (designs > 1 && RE2::PartialMatch(origin.design(), kNumbered));
}

void DropReportsOfParts(std::vector<Candidate>& reports) {
  const auto drop = [&](std::string_view reason, const auto& applies) {
    std::erase_if(reports, [&](const Candidate& report) {
      if (!applies(report)) return false;
      LeaveOut(*report.file, std::string(reason));
      return true;
    });
  };
  std::set<std::string> designs;
  for (const Candidate& report : reports) designs.insert(report.head.origin.design());
  drop("report of one IP or region, not of the design", [&](const Candidate& report) {
    return report.head.is_partial || IsOfOneIp(report, designs.size());
  });
  const auto is_alone = [](const Candidate& report) {
    return report.head.origin.is_kernel_alone();
  };
  if (!std::ranges::all_of(reports, is_alone))
    drop("report of one kernel, not of the design", is_alone);
}

// A report that names no stage is more likely the last one than the first.
int RankOfStage(Stage stage) {
  return stage == STAGE_UNSPECIFIED ? 2 * STAGE_SYNTHESISED + 1 : 2 * stage;
}

// Why a report that is not read shows that the tree holds more than one build. Empty if it does
// not.
std::string WhyOfAnotherBuild(const Candidate& report, const Candidate& chosen) {
  constexpr int64_t kOneRunSeconds = 3600;
  const Stage stage = report.head.origin.stage();
  const int64_t later_by =
      report.head.date && chosen.head.date ? *report.head.date - *chosen.head.date : 0;
  if (RankOfStage(stage) < RankOfStage(chosen.head.origin.stage())) {
    if (later_by <= 0) return "";
    return fmt::format("{} is of a later stage, but older, so it may be of an earlier build",
                       chosen.file->path);
  }
  // One run may write a report twice, under two names.
  if (FolderOf(report.file->path) == FolderOf(chosen.file->path) && stage != STAGE_UNSPECIFIED &&
      std::abs(later_by) < kOneRunSeconds)
    return "";
  return fmt::format("{} is read in its place; upload each implementation by itself",
                     chosen.file->path);
}

void MarkOfAnotherBuild(InputFile& file, std::string reason) {
  file.verdict = Verdict::kStale;
  file.reason = std::move(reason);
}

void KeepOneOfEachKind(std::vector<Candidate>& reports) {
  if (reports.empty()) return;
  const auto merit = [](const Candidate& report) {
    return std::pair(RankOfStage(report.head.origin.stage()), report.head.date);
  };
  // Of several runs or designs in a tree, all reports should be of one.
  const Candidate lead = std::ranges::max(reports, {}, merit);
  const std::string_view folder = FolderOf(lead.file->path);
  std::ranges::stable_sort(reports, std::greater(), [&](const Candidate& report) {
    return std::tuple(report.head.origin.design() == lead.head.origin.design(),
                      RankOfStage(report.head.origin.stage()),
                      FolderOf(report.file->path) == folder, report.head.date);
  });
  std::map<std::string_view, const Candidate*> best;
  for (const Candidate& report : reports) {
    const std::string& design = report.head.origin.design();
    const std::string& wanted = lead.head.origin.design();
    if (!design.empty() && !wanted.empty() && design != wanted) {
      MarkOfAnotherBuild(*report.file,
                         fmt::format("it is of the design {}, and {} of {}; upload each by itself",
                                     design, lead.file->path, wanted));
      continue;
    }
    const auto [chosen, is_first] = best.try_emplace(report.head.kind, &report);
    if (is_first) continue;
    LeaveOut(*report.file, fmt::format("superseded by {}", chosen->second->file->path));
    if (std::string why = WhyOfAnotherBuild(report, *chosen->second); !why.empty())
      MarkOfAnotherBuild(*report.file, std::move(why));
  }
}

}  // namespace

ReportHead DescribeReport(std::string_view format, const FileHead& head) {
  if (format.starts_with("vivado_")) return DescribeVivadoReport(format, head);
  static const Pattern kDate(R"((?:\* Date|Created): *([^\r\n]*))");
  ReportHead report{.date = ParseReportDate(Find(head.start(), kDate))};
  std::string start(head.start());
  std::erase_if(start, [](char c) { return c == '\r' || c == '\n'; });
  // Without a date, files can start alike and differ further on.
  if (report.date) report.copy_key = Sha256::HexOf(start.substr(0, kMinHeadBytes / 2));
  return report;
}

void ChooseReports(std::vector<InputFile>& files) {
  std::vector<Candidate> reports;
  for (InputFile& file : files) {
    if (file.verdict == Verdict::kRead && &FamilyOf(*file.format) == &TheFamily())
      reports.push_back({&file, HeadOfReport(file)});
  }
  // HLS's own folder has all of a solution's reports, and packaging copies some to deeper ones.
  std::ranges::stable_sort(reports, {}, [](const Candidate& report) {
    const std::string_view folder = FolderOf(report.file->path);
    return std::pair(!folder.ends_with("syn/report"), folder.size());
  });
  std::map<std::string, std::string_view> originals;
  std::erase_if(reports, [&](const Candidate& report) {
    InputFile& file = *report.file;
    if (Contains(file.path, "/hls_files/") && file.format == &kSynthesisXml && !originals.empty()) {
      LeaveOut(file, "packaged copy of a report");
    } else if (!report.head.copy_key.empty()) {
      const auto [original, is_new] = originals.try_emplace(report.head.copy_key, file.path);
      if (!is_new) LeaveOut(file, fmt::format("copy of {}", original->second));
    }
    return file.verdict != Verdict::kRead || report.head.kind.empty();
  });
  DropReportsOfParts(reports);
  KeepOneOfEachKind(reports);
}

void WarnOfOlderTiming(Import& import) {
  const std::vector<InputFile>& files = import.set().files;
  const auto timing =
      std::ranges::find(files, import.profile().build().timing().origin().file(), &InputFile::path);
  if (timing == files.end()) return;
  const ReportHead own = HeadOfReport(*timing);
  for (const InputFile& file : files) {
    const ReportHead other = HeadOfReport(file);
    const Stage stage = other.origin.stage();
    if (file.verdict != Verdict::kRead || stage == STAGE_UNSPECIFIED ||
        stage >= ComparableStage(own.origin.stage()) || !own.date || other.date <= own.date)
      continue;
    import.diagnostics().Count(
        kStaleFile, {timing->path},
        "it may be of an earlier build: {} is of an earlier stage, but newer", file.path);
  }
}

}  // namespace fabscope::build
