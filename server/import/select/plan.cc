#include <set>

#include "base/paths.h"
#include "base/status.h"
#include "server/import/gprof/formats.h"
#include "server/import/importer.h"
#include "server/import/select/file_set.h"

namespace fabscope {
namespace {

std::string WhyLeftOut(const InputFile& file, std::string_view head) {
  if (file.Is(FileRole::kUnsupported)) return file.identity.problem;
  if (file.format == &gprof::kProgram) return "program that no gmon file here is of";
  if (file.format != nullptr) return fmt::format("{} of another folder", file.format->title);
  if (file.blank) return "empty";
  if (head.starts_with("xclbin2")) return "xclbin, which is sent only if you name it";
  if (head.starts_with("\177ELF") || head.starts_with("!<arch>")) return "library or object file";
  return "not a profiling file";
}

std::string WhySent(const InputFile& file) {
  if (file.verdict == Verdict::kEmpty) return "empty profiling file";
  if (file.format == nullptr) return "listed by the run summary";
  if (file.Is(FileRole::kResaved)) return file.identity.problem;
  if (file.verdict != Verdict::kStale) return std::string(file.format->title);
  return fmt::format("{}, stale: {}", file.format->title, file.reason);
}

}  // namespace

v1::PlanUploadResponse PlanFiles(const v1::PlanUploadRequest& request) {
  const auto& offered = request.files();
  std::vector<InputFile> files;
  std::set<std::string_view> offered_paths;
  for (const v1::OfferedFile& file : offered) {
    files.push_back(
        InputFile::Describe(file.path(), file.head(), file.head().size() < kMinHeadBytes));
    if (files.back().identity.only_if_named && !file.named()) files.back() = {.path = file.path()};
    // A head this short cannot tell copies from the parts of a split trace.
    files.back().head_digest = file.path();
    offered_paths.insert(file.path());
  }
  const FileSet set = ResolveFiles(std::move(files), request.array(),
                                   std::clamp<int64_t>(request.withheld_count(), 0, INT32_MAX));

  v1::PlanUploadResponse plan;
  std::set<std::string> wanted;
  for (int i = 0; i < offered.size(); ++i) {
    const InputFile& file = set.files[i];
    const bool readable = file.format != nullptr && !file.Is(FileRole::kUnsupported) &&
                          file.format != &gprof::kProgram;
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
