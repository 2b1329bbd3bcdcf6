// Reads a run's gmon files together, with the one of its programs that they are of.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/figures.h"
#include "server/import/gprof/attribution.h"
#include "server/import/gprof/formats.h"
#include "server/import/gprof/program_check.h"
#include "server/import/gprof/source_names.h"
#include "server/import/import.h"
#include "server/import/past_limit.h"
#include "server/import/select/run_folders.h"

namespace fabscope::gprof {
namespace {

constexpr size_t kMaxPrograms = 8;
// The error of n samples is about the root of n.
constexpr double kEnoughSamples = 100;
constexpr int64_t kBinCapacity = 65'536;

// Of a program: where its code is. Of a profile: what it may cover.
using CodeRanges = std::vector<AddressRange>;

std::optional<Identity> RecogniseGmon(const FileHead& head) {
  const bool is_tagged = head.bytes.starts_with("gmon") &&
                         Contains(head.bytes.substr(0, 8), std::string_view("\0", 1));
  if (is_tagged) {
    return Identity{.role = FileRole::kCompanion,
                    .stage = ReadStage::kForeign,
                    .series = "gmon",
                    .details = PossibleRanges(head.bytes)};
  }
  if (!EqualsIgnoringCase(BaseName(head.path), "gmon.out")) return std::nullopt;
  return Identity{
      .role = FileRole::kUnsupported,
      .problem = head.bytes.empty()
                     ? "it is empty; the profile is written only when the program exits normally"
                     : "it does not start with `gmon`, so it is damaged, or in the old BSD form, "
                       "which `gprof --sum PROGRAM FILE` converts to a gmon.sum"};
}

std::optional<Identity> RecogniseProgram(const FileHead& head) {
  const std::string_view name = BaseName(head.path);
  if (!head.bytes.starts_with("\177ELF") || name.ends_with(".so") || Contains(name, ".so."))
    return std::nullopt;
  const absl::StatusOr<Program> program = Program::Parse(std::string(head.start()));
  if (!program.ok() || !program->IsLinked()) return std::nullopt;
  return Identity{.role = FileRole::kContext, .details = program->Segments(/*only_code=*/true)};
}

// As far as the starts of the two files show.
bool CouldBeOf(const InputFile& gmon, const InputFile& program) {
  const auto segments = program.identity.DetailsAs<CodeRanges>();
  return std::ranges::any_of(gmon.identity.DetailsAs<CodeRanges>(), [&](const AddressRange& range) {
    return std::ranges::any_of(segments, [&](const AddressRange& segment) {
      return range.end > segment.start && range.end <= segment.end + 16;
    });
  });
}

struct ProgramProfile {
  size_t file = 0;
  std::string architecture;
  int64_t fullest_bin = 0;
  stored::v1::CallProfile calls;
};

absl::StatusOr<ProgramProfile> ReadWithProgram(Import& import, std::span<const size_t> files,
                                               size_t program_file) {
  const std::string& path = import.file(program_file).path;
  ASSIGN_OR_RETURN(std::string bytes, import.ReadBytes(program_file, &Limits::program_bytes));
  ASSIGN_OR_RETURN(const Program program, Program::Parse(std::move(bytes)));
  const std::vector<Symbol> symbols = program.Symbols();
  const CodeMap code = MapCode(symbols);
  if (code.empty()) {
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "{} {}", path,
                program.CodeSections().empty()
                    ? "has no sections, so it is cut short or stripped; upload the linker's output"
                    : "is stripped, so it names no function; upload it as it was before `strip`");
  }
  Gmon sum;
  for (const size_t file : files) {
    const auto blame = [&](const absl::Status& error) {
      return file == files.front() ? error : InContext("with " + import.file(file).path, error);
    };
    ASSIGN_OR_RETURN(bytes, import.ReadBytes(file, &Limits::gmon_bytes));
    absl::StatusOr<Gmon> gmon = ParseGmon(bytes, program.layout());
    RETURN_IF_ERROR(blame(gmon.status()));
    const std::string why = WhyNotOfProgram(*gmon, program, symbols, code);
    if (!why.empty() && file == files.front()) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it does not belong to {}: {}; upload the very ELF that ran", path, why);
    }
    if (!why.empty()) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it is of {}, but {} is not, so they do not add up; upload the profile of each "
                  "program or build by itself",
                  path, import.file(file).path);
    }
    RETURN_IF_ERROR(blame(sum.Add(*std::move(gmon))));
    if (std::ssize(sum.arcs) > import.limits().call_sites) {
      return PastLimit(&Limits::call_sites, "the gmon files have more than {} call sites",
                       import.limits().call_sites);
    }
  }
  ProgramProfile found{program_file, program.Architecture(), sum.fullest_bin, Attribute(sum, code)};
  if (found.calls.functions_size() > import.limits().names) {
    return PastLimit(&Limits::names, "{}: more than {} functions have samples or calls", path,
                     import.limits().names);
  }
  AddSourceNames(program, code, import.limits(), found.calls);
  if (program.HasSection(".interp")) {
    found.calls.mutable_about()->add_notes(
        "Time in shared libraries is not sampled; link with -static to see it.");
  }
  return found;
}

absl::StatusOr<ProgramProfile> ReadWithItsProgram(Import& import, std::span<const size_t> files) {
  std::optional<ProgramProfile> found;
  std::vector<std::string> objections;
  for (size_t i = 0; i < import.set().files.size(); ++i) {
    if (import.file(i).format != &kProgram || import.file(i).verdict != Verdict::kKept) continue;
    absl::StatusOr<ProgramProfile> read = ReadWithProgram(import, files, i);
    if (ReasonOf(read.status()) == v1::ERROR_REASON_UNREADABLE_FILE) {
      if (std::ranges::count(objections, MessageOf(read.status())) == 0)
        objections.push_back(MessageOf(read.status()));
      continue;
    }
    RETURN_IF_ERROR(read.status());
    const auto symbol = [](const stored::v1::CallProfile::Function& function) {
      return std::pair(function.address(), function.name());
    };
    if (found && !std::ranges::equal(found->calls.functions(), read->calls.functions(), {}, symbol,
                                     symbol)) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it could be of {} or of {}; upload it with only the one that ran",
                  import.file(found->file).path, import.file(i).path);
    }
    if (!found) found = *std::move(read);
  }
  if (found) return *std::move(found);
  if (objections.empty())
    objections.emplace_back(
        "it holds only addresses; upload it together with the program's ELF, and name that if it "
        "was left out");
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "{}", fmt::join(objections, ". Also, "));
}

void JudgeSamples(Import& import, const Place& place, ProgramProfile& profile) {
  v1::FunctionProfile& about = *profile.calls.mutable_about();
  about.set_quality(v1::QUALITY_GOOD);
  const auto warn = [&](const DiagnosticKind& kind, v1::Quality quality, const std::string& text) {
    import.diagnostics().Count(kind, place, "{}", text);
    about.add_caveats(text);
    about.set_quality(std::max(about.quality(), quality));
  };
  // The SDK takes one sample at each interrupt, and counts the calls of the handler.
  int64_t interrupts = 0;
  for (const auto& function : profile.calls.functions()) {
    if (function.name() == "XScuGic_DeviceInterruptHandler") interrupts = function.calls();
  }
  const int64_t samples = std::llround(about.samples());
  if (interrupts - samples > kBinCapacity * 9 / 10) {
    warn(kWrappedBins, v1::QUALITY_INCOMPLETE,
         fmt::format("There were {} interrupts but {} samples, so 16-bit bins very likely wrapped "
                     "and the hottest code lost most of its time; lower the sample rate.",
                     Grouped(interrupts), Grouped(samples)));
  } else if (profile.fullest_bin >= kBinCapacity / 2) {
    warn(kWrappedBins,
         profile.fullest_bin == kBinCapacity - 1 ? v1::QUALITY_INCOMPLETE : v1::QUALITY_GOOD,
         fmt::format("One bin holds {} samples, and bins wrap unnoticed at 65,536, so hotter code "
                     "may have lost time; lower the sample rate.",
                     Grouped(profile.fullest_bin)));
  }
  if (about.samples() < kEnoughSamples) {
    warn(
        kFewSamples, v1::QUALITY_INCOMPLETE,
        fmt::format("With only {}, times say little, though calls are exact. Run for longer, add "
                    "up several runs, or check that the program leaves the profiler's timer alone.",
                    Counted(samples, "sample")));
  }
}

absl::Status ReadGmonFiles(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(ProgramProfile found, ReadWithItsProgram(import, files));
  JudgeSamples(import, {import.file(files.front()).path}, found);
  v1::FunctionProfile& about = *found.calls.mutable_about();
  about.set_name(std::string(BaseName(import.file(found.file).path)));
  if (files.size() > 1) about.add_notes(fmt::format("{} gmon files are added up.", files.size()));
  about.add_notes(found.calls.calls().counts().empty()
                      ? "No call was recorded; compile with -pg, and do not only link with it."
                      : "Total times are estimates: they take all calls of a function to cost the "
                        "same, and lack the time of callees built without -pg.");
  Profile& profile = import.profile();
  import.SetUse(found.file, v1::FILE_USE_IMPORTED);
  SetIfEmpty(*import.environment().mutable_application(), about.name());
  if (profile.tracks().empty() && import.environment().devices().empty())
    import.environment().add_devices(found.architecture);
  *profile.add_call_profiles() = std::move(found.calls);
  return absl::OkStatus();
}

// Null if the run has no gmon file.
const InputFile* ChooseGmonFiles(std::vector<InputFile>& files,
                                 const std::vector<InputFile*>& run_files) {
  std::vector<InputFile*> chosen;
  std::set<std::string_view> folders;
  for (const InputFile& file : files) {
    if (file.format == &kGmon && file.verdict == Verdict::kRead)
      folders.insert(FolderOf(file.path));
  }
  for (InputFile& file : files) {
    if (file.format != &kGmon || file.verdict != Verdict::kRead) continue;
    if (run_files.empty() || folders.size() == 1 ||
        FolderOf(file.path) == FolderOf(run_files.front()->path)) {
      chosen.push_back(&file);
    } else {
      file.verdict = Verdict::kUnrelated;
    }
  }
  const auto is_sum = [](const InputFile* file) { return BaseName(file->path) == "gmon.sum"; };
  if (std::ranges::all_of(chosen, is_sum)) return chosen.empty() ? nullptr : chosen.front();
  for (InputFile* file : chosen) {
    if (!is_sum(file)) continue;
    file->verdict = Verdict::kCopy;
    file->reason = "it is gprof's sum of other gmon files, which are here too";
  }
  return *std::ranges::find_if_not(chosen, is_sum);
}

}  // namespace

void ChoosePrograms(std::vector<InputFile>& files, const std::vector<InputFile*>& run_files) {
  const InputFile* gmon = ChooseGmonFiles(files, run_files);
  std::vector<InputFile*> programs;
  for (InputFile& file : files) {
    if (file.format != &kProgram) continue;
    if (gmon != nullptr && file.verdict == Verdict::kRead) programs.push_back(&file);
    file.verdict = Verdict::kUnrelated;
  }
  std::ranges::stable_sort(programs, {}, [&](const InputFile* program) {
    return std::pair(!CouldBeOf(*gmon, *program),
                     FolderDistance(FolderOf(gmon->path), FolderOf(program->path)));
  });
  // The nearest goes even if it cannot fit, so that the refusal can say why.
  for (size_t i = 0; i < std::min(programs.size(), kMaxPrograms); ++i) {
    if (i == 0 || CouldBeOf(*gmon, *programs[i])) programs[i]->verdict = Verdict::kKept;
  }
}

const Format kGmon{.id = "gmon",
                   .title = "gmon profile",
                   .recognise = RecogniseGmon,
                   .read = ReadGmonFiles,
                   .adds_up = true};
const Format kProgram{.id = "elf", .title = "program", .recognise = RecogniseProgram};

}  // namespace fabscope::gprof
