#include "client/cli/upload/offer.h"

#include <set>

#include <google/protobuf/struct.pb.h>

#include "base/json.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope::cli {
namespace {

// --trace and --trace-config give a path from where the user stands, which need not be the run's.
bool IsNamedBy(const std::string& option, std::string_view path) {
  return !option.empty() && BaseName(option) == BaseName(path);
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
      // No tool writes a hidden file, and that is where secrets are kept.
      const bool is_hidden = Contains("/" + ResolveBeside("", name).value_or(""), "/.");
      if (listed && !is_hidden) listed_paths.insert(*listed);
    }
  }
  std::set<std::string> found;
  for (const std::string& path : listed_paths) {
    if (const std::optional<std::string> own_path = files.FindListed(path)) found.insert(*own_path);
  }
  return found;
}

std::set<std::string> FormatsAmong(LocalFiles& files, const v1::ArrayOptions& array) {
  std::set<std::string> formats;
  if (!array.trace().empty()) formats.insert("aie_trace");
  for (const auto& [path, file] : files.by_path()) {
    if (file.left_out.empty() && file.signature != nullptr)
      formats.insert(file.signature->format());
  }
  return formats;
}

bool GoesByItself(const LocalFile& file, const std::set<std::string>& formats) {
  if (file.signature == nullptr || file.signature->only_if_named()) return false;
  const std::string& needed = file.signature->beside_format();
  return needed.empty() || formats.contains(needed);
}

}  // namespace

absl::StatusOr<Offer> OfferFiles(LocalFiles& files, const v1::ArrayOptions& array) {
  const std::set<std::string> listed = FindListedFiles(files);
  const std::set<std::string> formats = FormatsAmong(files, array);
  Offer offer;
  for (const auto& [path, file] : files.by_path()) {
    const bool is_needed = file.named || listed.contains(path);
    if (file.unreadable && is_needed)
      return MakeError(v1::ERROR_REASON_UNREADABLE_FILE, file.left_out);
    if (!file.left_out.empty()) continue;
    const bool is_asked_for =
        file.included || IsNamedBy(array.trace(), path) || IsNamedBy(array.config(), path);
    if (!file.named && GoesByItself(file, formats)) {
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
