#include "server/import/xrt/stale_files.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/stamp.h"

namespace fabscope::xrt {
namespace {

using FileList = std::vector<InputFile*>;

// Files of one execution are opened or closed within this of each other.
constexpr int64_t kSlackMs = 5'000;
// For where the index gives a second opinion.
constexpr int64_t kWideSlackMs = 60'000;

FileList Current(const FileList& files, FileRole role) {
  FileList current;
  std::ranges::copy_if(files, std::back_inserter(current), [&](const InputFile* file) {
    return file->verdict == Verdict::kRead && file->Is(role);
  });
  return current;
}

// Null if there are none.
InputFile* Newest(const FileList& files) {
  const auto newest = std::ranges::max_element(files, {}, [](const InputFile* file) {
    return std::tuple(file->listed, StampOf(*file).local_ms, StampOf(*file).epoch_ms);
  });
  return newest == files.end() ? nullptr : *newest;
}

void MarkStale(InputFile& file, std::string reason) {
  file.verdict = Verdict::kStale;
  file.reason = std::move(reason);
}

// Whether `index` names `file`, in any letter case.
bool Lists(const InputFile& index, const InputFile& file) {
  return std::ranges::any_of(index.identity.listed, [&](const ListedFile& listed) {
    return EqualsIgnoringCase(BaseName(listed.name), BaseName(file.path)) &&
           EqualsIgnoringCase(ResolveBeside(index.path, listed.name).value_or(""), file.path);
  });
}

bool SameProcess(const InputFile& a, const InputFile& b) {
  return StampOf(a).process_id && StampOf(a).process_id == StampOf(b).process_id;
}

bool OtherProcess(const InputFile& a, const InputFile& b) {
  return StampOf(a).process_id && StampOf(b).process_id && !SameProcess(a, b);
}

// A file that a later execution wrote without renewing `index`, if there is one.
const InputFile* Superseding(const InputFile& index, const FileList& files) {
  const FileList traces = Current(files, FileRole::kTrace);
  if (std::ranges::any_of(traces, [&](auto* trace) { return SameProcess(index, *trace); })) {
    return nullptr;
  }
  for (const InputFile* summary : Current(files, FileRole::kSummary)) {
    const Stamp its = StampOf(*summary);
    if (!its.epoch_ms || !StampOf(index).epoch_ms) continue;
    const int64_t later_ms = *its.epoch_ms - *StampOf(index).epoch_ms;
    if (its.lead_ms && later_ms - *its.lead_ms > kSlackMs) return summary;
    // The summary vouches for the index, so it is the traces that are old.
    if (std::abs(later_ms) <= kSlackMs) return nullptr;
  }
  for (const InputFile* trace : traces) {
    if (OtherProcess(index, *trace) && Lists(index, *trace)) return trace;
  }
  return nullptr;
}

// Returns the index that stands, if any does.
const InputFile* MarkStaleIndexes(const FileList& files) {
  const FileList indexes = Current(files, FileRole::kIndex);
  if (indexes.empty()) return nullptr;
  // Boards without a battery start each day at the same date, so a matching trace beats a time.
  const FileList traces = Current(files, FileRole::kTrace);
  const InputFile* newest = *std::ranges::max_element(indexes, {}, [&](const InputFile* index) {
    const bool overwritten = std::ranges::any_of(
        traces, [&](auto* trace) { return OtherProcess(*index, *trace) && Lists(*index, *trace); });
    return std::pair(!overwritten, StampOf(*index).epoch_ms);
  });
  const InputFile* later = Superseding(*newest, files);
  for (InputFile* index : indexes) {
    // Release 2020.2 writes two indexes for one process.
    if (later == nullptr && (index == newest || SameProcess(*index, *newest))) continue;
    MarkStale(*index, later != nullptr
                          ? fmt::format("it does not describe the run that wrote {}", later->path)
                          : fmt::format("{} takes its place", newest->path));
  }
  return later != nullptr ? nullptr : newest;
}

// Of several files for one slot, those that are listed stand, or else the newest.
void MarkRivals(const FileList& files) {
  for (InputFile* file : files) {
    if (file->listed || file->identity.slot.empty()) continue;
    FileList rivals;
    std::ranges::copy_if(files, std::back_inserter(rivals), [&](const InputFile* other) {
      return other->format == file->format && other->identity.slot == file->identity.slot;
    });
    const InputFile* winner = Newest(rivals);
    if (winner != file) MarkStale(*file, fmt::format("{} takes its place", winner->path));
  }
}

void MarkOtherProcesses(const FileList& traces, const InputFile* index) {
  FileList identified;
  std::ranges::copy_if(traces, std::back_inserter(identified),
                       [](auto* trace) { return StampOf(*trace).process_id.has_value(); });
  const InputFile* witness =
      index != nullptr && StampOf(*index).process_id ? index : Newest(identified);
  for (InputFile* trace : identified) {
    if (OtherProcess(*trace, *witness)) {
      MarkStale(*trace, fmt::format("process {} wrote it, but process {} wrote {}",
                                    StampOf(*trace).process_id.value_or(0),
                                    StampOf(*witness).process_id.value_or(0), witness->path));
    }
  }
}

// A trace must have been opened during the summary's run. Being listed proves little, since every
// run writes the same names, but it does earn more slack.
void MarkByTime(InputFile& summary, const FileList& traces, const InputFile* index) {
  const Stamp its = StampOf(summary);
  if (!its.local_ms) return;
  // Both were written at the end of one run, whatever the clock did during it.
  const bool vouched = index != nullptr && its.epoch_ms && StampOf(*index).epoch_ms &&
                       std::abs(*its.epoch_ms - *StampOf(*index).epoch_ms) <= kSlackMs;
  for (InputFile* trace : traces) {
    const std::optional<int64_t> opened_ms = StampOf(*trace).local_ms;
    const bool of_index = index != nullptr && SameProcess(*trace, *index);
    if (!opened_ms || (vouched && of_index)) continue;
    const int64_t slack_ms = trace->listed && summary.listed ? kWideSlackMs : kSlackMs;
    const bool later = *opened_ms > *its.local_ms + slack_ms;
    const bool earlier = its.lead_ms && *opened_ms < *its.local_ms - *its.lead_ms - slack_ms;
    if (!later && !earlier) continue;
    if (of_index || (later && (trace->listed || !summary.listed))) {
      return MarkStale(
          summary, fmt::format("{} was begun {} its run", trace->path, later ? "after" : "before"));
    }
    MarkStale(*trace, fmt::format("its date lies outside the run of {}", summary.path));
  }
}

// Files that the index should name and does not, unless they stand in for one that was renamed.
void MarkUnlisted(const InputFile& index, const FileList& files) {
  for (const FileRole role : {FileRole::kSummary, FileRole::kTrace}) {
    const FileList current = Current(files, role);
    const bool renamed = std::ranges::count(index.identity.listed, role, &ListedFile::role) >
                         std::ranges::count_if(current, &InputFile::listed);
    for (InputFile* file : current) {
      if (file->listed || StampOf(*file).process_id) continue;
      const std::optional<int64_t> epoch_ms = StampOf(*file).epoch_ms;
      if (epoch_ms ? StampOf(index).epoch_ms > *epoch_ms + kWideSlackMs : !renamed) {
        MarkStale(*file, fmt::format("{} does not list it", index.path));
      }
    }
  }
}

}  // namespace

absl::Status RefuseRenamedSummaries(const std::vector<InputFile*>& files) {
  std::map<std::string_view, std::vector<std::string_view>> by_slot;
  for (const InputFile* summary : Current(files, FileRole::kSummary)) {
    const auto lists_it = [summary](const InputFile* index) { return Lists(*index, *summary); };
    // The runtime's own file is the run's, and the others are copies that were kept beside it.
    if (RoleByName(BaseName(summary->path)) ||
        std::ranges::any_of(Current(files, FileRole::kIndex), lists_it))
      return absl::OkStatus();
    if (!summary->identity.slot.empty()) by_slot[summary->identity.slot].push_back(summary->path);
  }
  for (auto& [slot, paths] : by_slot) {
    if (paths.size() < 2) continue;
    const size_t count = paths.size();
    paths.resize(std::min<size_t>(count, 20));
    return Fail(v1::ERROR_REASON_SEVERAL_RUNS,
                "these summaries are {} separate runs; upload each by itself:\n  {}", count,
                fmt::join(paths, "\n  "));
  }
  return absl::OkStatus();
}

void MarkStaleFiles(const std::vector<InputFile*>& files) {
  const InputFile* index = MarkStaleIndexes(files);
  for (const InputFile* current : Current(files, FileRole::kIndex)) {
    for (InputFile* file : files) file->listed = file->listed || Lists(*current, *file);
  }
  MarkOtherProcesses(Current(files, FileRole::kTrace), index);
  MarkRivals(Current(files, FileRole::kSummary));
  MarkRivals(Current(files, FileRole::kTrace));
  if (index != nullptr && StampOf(*index).lists_all) MarkUnlisted(*index, files);
  if (InputFile* summary = Newest(Current(files, FileRole::kSummary))) {
    MarkByTime(*summary, Current(files, FileRole::kTrace), index);
  }
}

}  // namespace fabscope::xrt
