#include "tests/support/bundle.h"

#include <filesystem>
#include <fstream>
#include <map>

#include <absl/strings/str_split.h>

#include "base/json.h"
#include "base/sha256.h"
#include "base/text.h"
#include "server/import/family.h"

namespace fabscope::testing {
namespace {

constexpr const char* kCutLine = "\n--8<-- ";
// The uploader's options travel as a file, in JSON.
constexpr const char* kOptionsPath = "(options)";
// Larger inputs slow a fuzzer down more than they teach it.
constexpr size_t kMaxSeedBytes = 48 << 10;
// A property test imports hundreds of files that differ little.
constexpr int kMaxSeedsOfAKindInOneTest = 12;
constexpr const char* kSeedFolderVariable = "FABSCOPE_FUZZ_SEEDS";

void SaveSeed(std::string_view kind, const Bundle& bundle) {
  const std::string bytes = Pack(bundle);
  const char* seeds = std::getenv(kSeedFolderVariable);
  if (seeds == nullptr || bytes.size() > kMaxSeedBytes) return;
  const std::filesystem::path folder = std::filesystem::path(seeds) / kind;
  static std::map<std::filesystem::path, int> saved;
  if (++saved[folder] > kMaxSeedsOfAKindInOneTest) return;
  std::filesystem::create_directories(folder);
  std::ofstream(folder / Sha256::HexOf(bytes)) << bytes;
}

}  // namespace

std::string Pack(const Bundle& bundle) {
  std::string bytes;
  for (const auto& [path, content] : bundle)
    bytes.append(kCutLine).append(path).append("\n").append(content);
  return bytes;
}

Bundle Unpack(std::string_view bytes) {
  Bundle bundle;
  for (const absl::string_view part :
       absl::StrSplit(AbslView(bytes), kCutLine, absl::SkipEmpty())) {
    const std::pair<std::string, std::string> file = absl::StrSplit(part, absl::MaxSplits('\n', 1));
    bundle.push_back(file);
  }
  return bundle;
}

void SaveAsSeeds(const Files& files, const v1::ArrayOptions& options) {
  if (std::getenv(kSeedFolderVariable) == nullptr) return;
  Bundle bundle(files.begin(), files.end());
  if (options.ByteSizeLong() > 0)
    bundle.emplace_back(kOptionsPath, ToJson(options, JsonLayout::kCompact));
  for (auto& file : bundle) {
    std::swap(file, bundle.front());
    const auto& [path, content] = bundle.front();
    if (path == kOptionsPath) SaveSeed("options", bundle);
    if (const Format* format = Recognise(path, content).format) SaveSeed(format->id, bundle);
  }
}

void SaveChunkAsSeed(std::string_view chunk) {
  // The fuzzer adds the checksum.
  chunk.remove_suffix(sizeof(uint32_t));
  if (std::getenv(kSeedFolderVariable) != nullptr && chunk.size() < 1000)
    SaveSeed("chunk", {{"chunk", std::string(chunk)}});
}

std::unique_ptr<MemoryRun> ImportBundle(const Bundle& bundle) {
  Files files;
  v1::ArrayOptions options;
  for (const auto& [path, content] : bundle) {
    if (path == kOptionsPath) {
      FromJson(content, options).IgnoreError();
    } else {
      files[ToText(path)] = content;
    }
  }
  // Odd, so that the ends of stretches fall on every part of a record.
  constexpr size_t kStretchBytes = 509;
  return std::make_unique<MemoryRun>(files, Limits(), kStretchBytes, options);
}

}  // namespace fabscope::testing
