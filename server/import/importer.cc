#include "server/import/importer.h"

#include <algorithm>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "server/import/family.h"
#include "server/import/import.h"

namespace fabscope {
namespace {

absl::StatusOr<FileSet> RecogniseFiles(FileSource& source, const v1::ArrayOptions& options) {
  std::vector<InputFile> files;
  for (size_t i = 0; i < source.file_count(); ++i) {
    ASSIGN_OR_RETURN(const std::string head, source.Head(i));
    files.push_back(InputFile::Describe(source.Path(i), head, std::ssize(head) == source.Size(i)));
  }
  // A run may consist of its uploader's metrics alone.
  if (files.empty()) return FileSet();
  FileSet set = ResolveFiles(std::move(files), options);
  RETURN_IF_ERROR(set.refusal);
  return set;
}

// The files to read, a series at a time, in an order that their names do not decide.
std::vector<std::vector<size_t>> ReadingOrder(const FileSet& set) {
  using Key = std::tuple<ReadStage, std::string_view, int32_t, std::string, size_t>;
  std::map<Key, std::vector<size_t>> groups;
  for (size_t i = 0; i < set.files.size(); ++i) {
    const InputFile& file = set.files[i];
    if (file.verdict != Verdict::kRead) continue;
    const Identity& identity = file.identity;
    const bool alone = identity.series.empty();
    groups[{identity.stage, file.format->id, identity.variant,
            alone ? identity.slot : identity.series, alone ? i : 0}]
        .push_back(i);
  }
  std::vector<std::vector<size_t>> order;
  for (auto& [key, files] : groups) {
    std::ranges::stable_sort(files, {}, [&](size_t i) { return set.files[i].identity.part; });
    order.push_back(std::move(files));
  }
  return order;
}

void ReportEmptyFile(Import& import, const InputFile& file) {
  // The summary is written last, and the runtime opens a device trace even for an unused card.
  const bool unused = !file.listed || file.expected_role != FileRole::kTrace || file.may_be_empty;
  if (import.set().HasSummary() && unused) {
    import.diagnostics().Count(
        kEmptyTrace, {file.path},
        "the file is empty, though the run finished; nothing was recorded in it");
    return;
  }
  import.profile().set_aborted(true);
  import.diagnostics().Count(kEmptyFile, {file.path},
                             "the file is empty: the runtime fills it when the program exits, so "
                             "the program crashed or was killed");
}

void ReportKeptFile(Import& import, const InputFile& file) {
  if (file.format == nullptr && file.expected_role &&
      file.expected_role != FileRole::kUnsupported) {
    // A board that loses power leaves files of zeros, or of a few bytes.
    if (file.expected_role == FileRole::kTrace || file.expected_role == FileRole::kSummary) {
      import.profile().set_aborted(import.profile().aborted() || file.torn);
    }
    import.diagnostics().Count(kUnreadableFile, {file.path, 1},
                               "the run summary lists it, but it does not start like a profiling "
                               "file; copy it again from where the program ran");
  } else if (file.format == nullptr || file.Is(FileRole::kUnsupported)) {
    import.diagnostics().Count(kUnsupportedFile, {file.path}, "{}",
                               file.format != nullptr
                                   ? file.identity.problem
                                   : "no importer reads it; it is kept for download");
  }
}

void ReportFiles(Import& import, const FileSource& source) {
  for (size_t i = 0; i < source.file_count(); ++i) {
    const InputFile& file = import.file(i);
    v1::RunFile& entry = *import.profile().add_files();
    entry.set_path(file.path);
    entry.set_size_bytes(source.Size(i));
    if (file.format != nullptr) entry.set_format(std::string(file.format->id));
    entry.set_use(file.verdict == Verdict::kRead ? v1::FILE_USE_IMPORTED : v1::FILE_USE_KEPT);
    if (file.verdict == Verdict::kStale || file.verdict == Verdict::kCopy) {
      entry.set_use(v1::FILE_USE_STALE);
      const bool stale = file.verdict == Verdict::kStale;
      import.diagnostics().Count(stale ? kStaleFile : kCopiedFile, {file.path}, "{}: {}",
                                 stale ? "ignored as left over from another run" : "ignored",
                                 file.reason);
    } else if (file.verdict == Verdict::kEmpty) {
      ReportEmptyFile(import, file);
    } else if (file.verdict != Verdict::kRead) {
      ReportKeptFile(import, file);
    }
  }
  for (const auto& [index, file] : import.set().absent) {
    const std::string name = ToText(file.name);
    if (file.role == FileRole::kUnsupported) {
      import.diagnostics().Count(kUnsupportedFile, {name}, "{}", file.problem);
    } else if (!file.role) {
      import.diagnostics().Count(
          kUnsupportedFile, {name},
          "{} lists it and it is not in the upload, but no figure comes from it", index->path);
    } else {
      import.diagnostics().Count(kMissingFile, {name},
                                 "{} lists it, but it is not in the upload; copy it from where the "
                                 "program ran",
                                 index->path);
    }
  }
}

void ListMeasuringFiles(Import& import) {
  Profile& profile = import.profile();
  for (const FileRole role : {FileRole::kSummary, FileRole::kTrace}) {
    for (int i = 0; i < profile.files_size(); ++i) {
      if (profile.files(i).use() == v1::FILE_USE_IMPORTED && import.file(i).Is(role))
        profile.add_measuring_files(i);
    }
    if (!profile.measuring_files().empty()) return;
  }
}

}  // namespace

Revisions FamilyRevisions() {
  Revisions revisions;
  for (const Family* family : Families()) {
    revisions[std::string(family->about().id)] = family->about().revision;
    revisions[std::string(kUnreadFamily)] += family->about().revision;
  }
  return revisions;
}

Revisions FamilyRevisionsOf(const Profile& profile) {
  std::map<std::string_view, std::string_view> family_of_format;
  for (const Family* family : Families()) {
    for (const Format* format : family->about().formats)
      family_of_format[format->id] = family->about().id;
  }
  const Revisions all = FamilyRevisions();
  Revisions used;
  for (const v1::RunFile& file : profile.files()) {
    const auto known = family_of_format.find(file.format());
    used.insert(*all.find(known == family_of_format.end() ? kUnreadFamily : known->second));
  }
  return used;
}

absl::StatusOr<Profile> ImportFiles(FileSource& source, SpanSink& sink, const Limits& limits,
                                    const v1::ArrayOptions& options) {
  ASSIGN_OR_RETURN(const FileSet set, RecogniseFiles(source, options));
  Import import(set, source, sink, limits, options);
  ReportFiles(import, source);

  absl::Status first_failure;
  bool read_any = false;
  for (const std::vector<size_t>& files : ReadingOrder(set)) {
    const InputFile& first = set.files[files.front()];
    const absl::Status status = first.format->read(import, files);
    RETURN_IF_ERROR(InContext(first.path, import.trace().status()));
    if (ReasonOf(status) != v1::ERROR_REASON_UNREADABLE_FILE) {
      RETURN_IF_ERROR(status);
      read_any = read_any || !first.Is(FileRole::kContext);
      continue;
    }
    import.diagnostics().Count(kUnreadableFile, {first.path}, "{}", MessageOf(status));
    import.SetUse(files.front(), v1::FILE_USE_KEPT);
    first_failure.Update(InContext(first.path, status));
  }
  if (!read_any && !import.profile().aborted()) RETURN_IF_ERROR(first_failure);
  if (import.has_given_up_cut_file()) import.profile().set_aborted(true);

  RETURN_IF_ERROR(import.trace().Finish());
  for (const Family* family : Families()) RETURN_IF_ERROR(family->Finish(import));
  ListMeasuringFiles(import);
  import.diagnostics().Sort();
  return std::move(import.profile());
}

}  // namespace fabscope
