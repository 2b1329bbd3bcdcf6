#include "client/cli/upload/offer.h"

#include <set>

#include <google/protobuf/struct.pb.h>

#include "base/json.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "client/cli/upload/program_fit.h"

namespace fabscope::cli {
namespace {

// No tool writes a hidden file, and that is where secrets are kept.
bool IsHidden(const std::string& path) { return Contains("/" + path, "/."); }

// The one file that --trace or --trace-config means; empty for none. They give a path from where
// the user stands, or in an archive or a spool only the end of one.
std::string FileOfOption(const std::string& option, LocalFiles& files) {
  std::string longest_ending;
  std::vector<std::string> namesakes;
  for (const auto& [path, file] : files.by_path()) {
    if (option.empty() || BaseName(option) != BaseName(path)) continue;
    if (std::error_code ignored;
        std::filesystem::equivalent(option, file.content.origin(), ignored))
      return path;
    if (("/" + option).ends_with("/" + path) && path.size() > longest_ending.size())
      longest_ending = path;
    if (("/" + path).ends_with("/" + option) && !IsHidden(path)) namesakes.push_back(path);
  }
  return longest_ending.empty() && namesakes.size() == 1 ? namesakes.front() : longest_ending;
}

// The summary may be cut short, so its entries are taken one by one.
std::vector<std::string> ListedNames(const std::string& summary) {
  static const RE2 kList(R"("files"\s*:\s*\[)", RE2::Latin1);
  static const RE2 kEntry(R"(\s*,?\s*(\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}))", RE2::Latin1);
  re2::StringPiece rest(summary);
  std::vector<std::string> names;
  if (!RE2::FindAndConsume(&rest, kList)) return names;
  for (std::string text; RE2::Consume(&rest, kEntry, &text);) {
    google::protobuf::Struct entry;
    if (FromJson(text, entry).ok() && entry.fields().contains("name"))
      names.push_back(entry.fields().at("name").string_value());
  }
  return names;
}

std::set<std::string> FindListedFiles(LocalFiles& files) {
  std::set<std::string> listed_paths;
  for (const auto& [path, file] : files.by_path()) {
    if (!file.left_out.empty() || file.signature == nullptr || !file.signature->lists_files())
      continue;
    for (const std::string& name : ListedNames(file.head)) {
      const std::optional<std::string> listed = ResolveBeside(path, name);
      if (listed && !IsHidden(ResolveBeside("", name).value_or(""))) listed_paths.insert(*listed);
    }
  }
  std::set<std::string> found;
  for (const std::string& path : listed_paths) {
    if (const std::optional<std::string> own_path = files.FindListed(path)) found.insert(*own_path);
  }
  return found;
}

// The files of each format, by their paths.
using FilesByFormat = std::map<std::string, std::map<std::string, const LocalFile*>>;

FilesByFormat GroupByFormat(LocalFiles& files, const std::string& chosen_trace) {
  FilesByFormat groups;
  for (const auto& [path, file] : files.by_path()) {
    if (file.left_out.empty() && file.signature != nullptr)
      groups[file.signature->format()][path] = &file;
  }
  if (!chosen_trace.empty())
    groups["aie_trace"] = {{chosen_trace, &files.by_path().at(chosen_trace)}};
  return groups;
}

// Of the files that go only beside one of another format, those to offer with `partner`. Any MLIR
// file of a tree may be the one that sets its trace up, but only one program wrote a profile. So of
// programs only those go that fit best and, of these, lie nearest.
std::set<std::string> CompanionsOf(const std::string& path, const LocalFile& partner,
                                   const std::map<std::string, const LocalFile*>& candidates) {
  std::map<std::pair<ProgramFit, int64_t>, std::set<std::string>> by_merit;
  for (const auto& [own_path, file] : candidates) {
    if (IsHidden(std::string(FolderOf(own_path))) && !IsHidden(path)) continue;
    if (file->signature->format() != "elf") {
      by_merit[{}].insert(own_path);
      continue;
    }
    const ProgramFit fit = FitOfProgram(file->head, partner.head);
    // A tree's only program goes even so, and the refusal can then say how it was rebuilt.
    if (fit == ProgramFit::kNone && candidates.size() > 1) continue;
    const auto distance = static_cast<int64_t>(FolderDistance(FolderOf(path), FolderOf(own_path)));
    by_merit[{fit, -distance}].insert(own_path);
  }
  return by_merit.empty() ? std::set<std::string>() : by_merit.rbegin()->second;
}

// The files that their signatures alone let go.
std::set<std::string> MatchingFiles(const FilesByFormat& groups) {
  std::set<std::string> paths;
  std::set<std::string> if_alone;
  for (const auto& [format, files] : groups) {
    std::map<std::string, std::map<std::string, const LocalFile*>> by_partner_format;
    for (const auto& [path, file] : files) {
      if (file->signature == nullptr || file->signature->only_if_named()) continue;
      if (file->signature->beside_formats().empty()) paths.insert(path);
      if (file->signature->or_alone() && !IsHidden(path)) if_alone.insert(path);
      for (const std::string& needed : file->signature->beside_formats()) {
        if (groups.contains(needed)) by_partner_format[needed][path] = file;
      }
    }
    for (const auto& [needed, candidates] : by_partner_format) {
      for (const auto& [path, partner] : groups.at(needed))
        paths.merge(CompanionsOf(path, *partner, candidates));
    }
  }
  return paths.empty() && !groups.contains("aie_trace") ? if_alone : paths;
}

}  // namespace

absl::StatusOr<Offer> OfferFiles(LocalFiles& files, const v1::ArrayOptions& array) {
  const std::set<std::string> listed = FindListedFiles(files);
  const std::string trace = FileOfOption(array.trace(), files);
  const std::string config = FileOfOption(array.config(), files);
  const std::set<std::string> matching = MatchingFiles(GroupByFormat(files, trace));
  Offer offer;
  for (auto& [path, file] : files.by_path()) {
    file.listed = listed.contains(path);
    const bool is_needed = file.named || file.listed;
    if (file.unreadable && is_needed)
      return MakeError(v1::ERROR_REASON_UNREADABLE_FILE, file.left_out);
    if (!file.left_out.empty()) continue;
    const bool is_asked_for = file.included || path == trace || path == config;
    if (!file.named && matching.contains(path)) {
      offer[path] = file.head;
    } else if (is_needed || is_asked_for) {
      ASSIGN_OR_RETURN(FileStart start,
                       ReadFileStart(file.content, file.named ? kLongHeadBytes : kSignatureBytes));
      offer[path] = std::move(start.bytes);
    }
  }
  return offer;
}

std::string WhyWithheld(const LocalFile& file) {
  if (!file.left_out.empty()) return file.left_out;
  if (file.signature != nullptr && !file.signature->withheld_reason().empty())
    return file.signature->withheld_reason();
  return file.content.size() == 0 ? "empty" : "not a profiling file";
}

}  // namespace fabscope::cli
