#include <set>

#include "base/paths.h"
#include "base/status.h"
#include "server/import/family.h"
#include "server/import/importer.h"
#include "server/import/select/file_set.h"

namespace fabscope {
namespace {

// Empty unless the file is of no use without another.
std::string_view WhyUnused(const InputFile& file) {
  return file.format == nullptr ? "" : FamilyOf(*file.format).WhyUnused(file);
}

std::string WhyLeftOut(const InputFile& file, std::string_view head) {
  if (file.Is(FileRole::kUnsupported)) return file.identity.problem;
  if (!WhyUnused(file).empty()) return std::string(WhyUnused(file));
  if (file.format != nullptr) return fmt::format("{} of another folder", file.format->title);
  if (file.blank) return "empty";
  if (!file.reason.empty()) return file.reason;
  if (head.starts_with("\177ELF") || head.starts_with("!<arch>")) return "library or object file";
  return "not a profiling file";
}

std::string WhySent(const InputFile& file) {
  if (file.verdict == Verdict::kEmpty) return "empty profiling file";
  if (file.format == nullptr) return "listed by the run summary";
  if (file.verdict != Verdict::kStale) return std::string(file.format->title);
  return fmt::format("{}, stale: {}", file.format->title, file.reason);
}

}  // namespace

v1::ListSignaturesResponse ListFileSignatures() {
  v1::ListSignaturesResponse list;
  for (const Family* family : Families()) AddSignatures(family->about().signatures, list);
  return list;
}

v1::PlanUploadResponse PlanFiles(const v1::PlanUploadRequest& request) {
  const auto& offered = request.files();
  std::vector<InputFile> files;
  std::set<std::string_view> offered_paths;
  for (const v1::OfferedFile& file : offered) {
    InputFile described =
        InputFile::Describe(file.path(), file.head(), file.head().size() < kMinHeadBytes);
    if (described.format != nullptr && described.format->only_if_named && !file.named()) {
      described = {
          .path = file.path(),
          .reason = fmt::format("{}, which is sent only if you name it", described.format->title)};
    }
    // A head this short cannot tell copies from the parts of a split trace.
    described.head_digest = file.path();
    files.push_back(std::move(described));
    offered_paths.insert(file.path());
  }
  const FileSet set = ResolveFiles(std::move(files), request.array(),
                                   std::clamp<int64_t>(request.withheld_count(), 0, INT32_MAX));

  v1::PlanUploadResponse plan;
  std::set<std::string> wanted;
  for (int i = 0; i < offered.size(); ++i) {
    const InputFile& file = set.files[i];
    const bool readable =
        file.format != nullptr && !file.Is(FileRole::kUnsupported) && WhyUnused(file).empty();
    const bool send = set.refusal.ok() ? file.verdict != Verdict::kUnrelated : readable;
    v1::FilePlan& answer = *plan.add_files();
    answer.set_path(file.path);
    answer.set_send(send);
    answer.set_reason(send ? WhySent(file) : WhyLeftOut(file, offered[i].head()));
    if (file.format != nullptr) answer.set_format(std::string(file.format->id));
    if (file.blank && file.expected_role) answer.set_format("empty");
    for (const ListedFile& listed : file.identity.listed) {
      const std::optional<std::string> path = ResolveBeside(file.path, listed.name);
      if (path && !offered_paths.contains(*path)) wanted.insert(*path);
    }
  }
  plan.mutable_listed_paths()->Add(wanted.begin(), wanted.end());
  plan.mutable_run_folders()->Add(set.run_folders.begin(), set.run_folders.end());
  plan.set_refusal(MessageOf(set.refusal));
  return plan;
}

}  // namespace fabscope
