#include "server/analysis/path/report.h"

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/path/verdict.h"
#include "server/analysis/trace/selection.h"
#include "server/analysis/trace/trigger.h"
#include "server/model/clock.h"

namespace fabscope::path {
namespace {

constexpr int32_t kMostPixels = 16'384;
constexpr size_t kListedParts = 100;
constexpr size_t kShownParts = 15;
constexpr size_t kShownSteps = 5;

double Ms(int64_t ns) { return static_cast<double>(ns) / kNsPerMs; }

// Keeps the longest steps, and all of them at the size of a pixel.
class StepKeeper {
 public:
  // 0 keeps only the longest.
  explicit StepKeeper(double pixel) : pixel_(pixel) {}

  // Takes the latest first.
  void Add(const Step& step) {
    if (longest_.size() < kShownSteps || step.length() > longest_.back().length()) {
      longest_.insert(
          std::ranges::upper_bound(longest_, step.length(), std::greater(), &Step::length), step);
      longest_.resize(std::min(longest_.size(), kShownSteps));
    }
    if (pixel_ == 0) return;
    std::vector<Stretch>& row = rows_[{step.track, step.kind}];
    if (row.empty() || static_cast<double>(row.back().start - step.end) >= pixel_)
      row.push_back({.end = step.end});
    row.back().start = step.start;
    row.back().covered += step.length();
  }

  const std::vector<Step>& longest() const { return longest_; }

  void AddStepsTo(v1::CriticalPath& answer) const {
    for (const auto& [key, row] : rows_) {
      for (const Stretch& stretch : row) {
        v1::PathStep& step = *answer.add_steps();
        step.set_track(key.first);
        step.set_kind(key.second);
        step.set_start(stretch.start);
        step.set_end(stretch.end);
        step.set_share_pct(100 * static_cast<double>(stretch.covered) /
                           static_cast<double>(stretch.end - stretch.start));
      }
    }
    std::sort(answer.mutable_steps()->pointer_begin(), answer.mutable_steps()->pointer_end(),
              [](const v1::PathStep* a, const v1::PathStep* b) { return a->start() < b->start(); });
  }

 private:
  struct Stretch {
    int64_t start = 0;
    int64_t end = 0;
    int64_t covered = 0;
  };

  double pixel_;
  std::vector<Step> longest_;
  std::map<std::pair<TrackId, v1::PathPartKind>, std::vector<Stretch>> rows_;
};

absl::StatusOr<Bounds> BoundsOf(const TraceReader& reader, v1::Window window) {
  ASSIGN_OR_RETURN(window, ResolveWindow(reader, window));
  ASSIGN_OR_RETURN(const Selection selection, Selection::Of(reader.profile(), window, {}));
  if (!IsOnHostAxis(reader.profile().clocks(selection.axis)))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a critical path lies on the host's axis; leave out the clock");
  Bounds bounds;
  if (window.has_start()) bounds.start = selection.start;
  if (window.has_end()) bounds.end = selection.end;
  return bounds;
}

// Time before the program began or after it ended is nobody's.
absl::StatusOr<Bounds> WithinRun(const Program& program, const Replay& replay,
                                 const Bounds& asked) {
  if (!asked.start && !asked.end) return asked;
  const int64_t work_end = replay.commands[replay.last_command].end;
  int64_t run_end = work_end;
  if (!program.calls.empty()) run_end = std::max(run_end, program.calls.back().end);
  if (!program.minor_calls.empty()) run_end = std::max(run_end, program.minor_calls.back().end);
  const int64_t run_start =
      program.calls.empty() ? replay.start : std::min<int64_t>(replay.start, 0);
  const Bounds bounds{std::max(asked.start.value_or(replay.start), run_start),
                      std::min(asked.end.value_or(work_end), run_end)};
  if (bounds.start < bounds.end) return bounds;
  return Fail(v1::ERROR_REASON_NO_DATA,
              "nothing is traced in this window; the active window is --from {} --to {}",
              ExactTime(replay.start, v1::TIME_UNIT_NANOSECONDS),
              ExactTime(work_end, v1::TIME_UNIT_NANOSECONDS));
}

// Past `most`, the parts of each kind are joined, so that the list still adds up.
std::vector<Part> JoinLesserParts(const Chain& chain, size_t most) {
  std::vector<Part> parts;
  std::map<v1::PathPartKind, int64_t> others;
  for (const Part& part : chain.parts) {
    if (parts.size() < most) {
      parts.push_back(part);
    } else {
      others[part.kind] += part.ns;
    }
  }
  for (const auto& [kind, ns] : others) parts.push_back({kind, "", ns});
  std::ranges::stable_sort(parts, std::greater(), &Part::ns);
  return parts;
}

v1::Table KindTable(const Chain& chain) {
  v1::Table table =
      MakeTable("critical_path", "Critical path", v1::SOURCE_TRACE,
                {{"part", "Part"}, {"time_ms", "Time", "ms"}, {"share_pct", "Share", "%"}});
  for (const v1::PathPartKind kind : kPartKinds) {
    const int64_t ns = chain.TimeOf(kind);
    if (ns > 0 || kind != v1::PATH_PART_KIND_UNEXPLAINED)
      AddRow(table, {TitleOf(kind), Ms(ns), ShareOf(chain, ns)});
  }
  return table;
}

v1::Table PartTable(const Chain& chain) {
  v1::Table table = MakeTable("path_parts", "Its parts by name", v1::SOURCE_TRACE,
                              {{"part", "Part"},
                               {"subject", "Of"},
                               {"time_ms", "Time", "ms"},
                               {"share_pct", "Share", "%"}});
  for (const Part& part : JoinLesserParts(chain, kShownParts)) {
    const bool is_joined = part.subject.empty() && part.kind <= v1::PATH_PART_KIND_HOST_CALL;
    AddRow(table, {TitleOf(part.kind), is_joined ? "(others)" : part.subject, Ms(part.ns),
                   ShareOf(chain, part.ns)});
  }
  return table;
}

v1::Table StepTable(const Profile& profile, const Program& program,
                    const std::vector<Step>& steps) {
  v1::Table table = MakeTable("path_steps", "Its longest steps", v1::SOURCE_TRACE,
                              {{"part", "Part"},
                               {"subject", "Of"},
                               {"start_ms", "Start", "ms"},
                               {"time_ms", "Time", "ms"}});
  for (const Step& step : steps) {
    AddRow(table, {TitleOf(step.kind), SubjectOf(profile, program, step.kind, step.subject),
                   Ms(step.start), Ms(step.length())});
  }
  return table;
}

void AddChain(const Chain& chain, v1::CriticalPath& answer) {
  answer.mutable_window()->set_start(chain.start);
  answer.mutable_window()->set_end(chain.end);
  answer.mutable_window()->set_unit(v1::TIME_UNIT_NANOSECONDS);
  answer.set_length_ms(Ms(chain.length));
  for (const Part& part : JoinLesserParts(chain, kListedParts)) {
    v1::PathPart& listed = *answer.add_parts();
    listed.set_kind(part.kind);
    listed.set_subject(part.subject);
    listed.set_time_ms(Ms(part.ns));
    listed.set_share_pct(ShareOf(chain, part.ns));
  }
  *answer.add_tables() = KindTable(chain);
  *answer.add_tables() = PartTable(chain);
}

}  // namespace

absl::StatusOr<v1::CriticalPath> FindCriticalPath(const TraceReader& reader, const Tables& traced,
                                                  const v1::GetCriticalPathRequest& request,
                                                  const Limits& limits) {
  const Profile& profile = reader.profile();
  if (request.width() < 0 || request.width() > kMostPixels)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the width must be from 0 to {}", kMostPixels);
  if (!HasCommands(profile)) {
    const v1::Window& window = request.window();
    if (!window.has_start() && !window.has_end() && !window.has_trigger())
      return DescribeShares(profile, traced);
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the run has no trace of kernel runs or transfers, so it has no path in a window");
  }
  ASSIGN_OR_RETURN(const Bounds asked, BoundsOf(reader, request.window()));
  ASSIGN_OR_RETURN(const Program program, ReadProgram(reader, traced, limits));
  const Replay replay(program, Change(program));
  ASSIGN_OR_RETURN(const Bounds bounds, WithinRun(program, replay, asked));
  const int64_t view = asked.end.value_or(replay.commands[replay.last_command].end) -
                       asked.start.value_or(replay.start);
  StepKeeper steps(
      request.width() == 0 ? 0 : std::max(static_cast<double>(view) / request.width(), 1.0));
  const Chain chain(profile, program, replay, bounds, [&](const Step& step) { steps.Add(step); });

  Verdict verdict(program, chain, bounds.start ? "this window" : "the active window");
  if (!bounds.start) verdict.AddRunnerUp(profile, program, Change(program), chain);
  v1::CriticalPath answer;
  answer.set_bound_by(verdict.bound);
  answer.set_text(verdict.text);
  AddChain(chain, answer);
  *answer.add_tables() = StepTable(profile, program, steps.longest());
  steps.AddStepsTo(answer);
  for (std::string& note : NotesOn(program)) answer.add_notes(std::move(note));
  if (verdict.bound == v1::BOUND_HOST) {
    answer.add_notes(
        "Untraced host work may also be sleep or input and output. Tracing itself slows the host's "
        "calls, so "
        "a run without it may be quicker.");
  }
  return answer;
}

}  // namespace fabscope::path
