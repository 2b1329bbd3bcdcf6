#include <filesystem>
#include <fstream>
#include <set>

#include <gmock/gmock.h>

#include "server/import/family.h"
#include "server/import/importer.h"
#include "signatures/built_in.h"
#include "signatures/matcher.h"

namespace fabscope::testing {
namespace {

std::string SignatureFormat(std::string_view path, std::string_view head) {
  static const SignatureMatcher kMatcher(BuiltInSignatures());
  const v1::Signature* signature = kMatcher.Match(path, head);
  return signature == nullptr ? "" : signature->format();
}

// Returns how many files the importers know. None of them may be held back.
int ExpectKnownFilesMatch(const std::filesystem::path& folder) {
  int known = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    std::string head(kSignatureBytes, '\0');
    head.resize(std::ifstream(entry.path()).read(head.data(), kSignatureBytes).gcount());
    const std::string name = entry.path().filename();
    const Format* format = Recognise(name, head).format;
    if (format == nullptr || name.ends_with(".md")) continue;
    ++known;
    EXPECT_EQ(SignatureFormat(name, head), format->id) << entry.path();
  }
  return known;
}

TEST(SignaturesTest, EveryFormatHasOneAndEveryPatternCompiles) {
  std::set<std::string> formats;
  for (const v1::Signature& signature : BuiltInSignatures().signatures()) {
    formats.insert(signature.format());
    EXPECT_TRUE(RE2(signature.name_pattern()).ok()) << signature.format();
    EXPECT_TRUE(RE2(signature.unless_name_pattern()).ok()) << signature.format();
    for (const std::string& pattern : signature.content_patterns())
      EXPECT_TRUE(RE2(pattern, RE2::Latin1).ok()) << pattern;
  }
  for (const Family* family : BuiltInFamilies()) {
    for (const Format* format : family->about().formats)
      EXPECT_THAT(formats, ::testing::Contains(format->id));
  }
}

TEST(SignaturesTest, TheCommandCarriesWhatTheServerLists) {
  EXPECT_EQ(BuiltInSignatures().DebugString(), ListFileSignatures().DebugString());
}

TEST(SignaturesTest, TakeTheSamplesAndFixtures) {
  EXPECT_GT(ExpectKnownFilesMatch(FABSCOPE_SOURCE_DIR "/deploy/samples"), 10);
  EXPECT_GT(ExpectKnownFilesMatch(FABSCOPE_SOURCE_DIR "/tests/fixtures"), 3);
}

TEST(SignaturesTest, TakeEveryKnownFileOfTheCorpus) {
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS is not set";
  EXPECT_GT(ExpectKnownFilesMatch(corpus), 100);
}

TEST(SignaturesTest, TakeNoneOfThisProjectsSourceOrProse) {
  for (const char* folder :
       {"docs", "proto", "server", "signatures", "tests/server", "tests/support"}) {
    const auto root = std::filesystem::path(FABSCOPE_SOURCE_DIR) / folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (!entry.is_regular_file()) continue;
      std::string head(kSignatureBytes, '\0');
      head.resize(std::ifstream(entry.path()).read(head.data(), kSignatureBytes).gcount());
      EXPECT_EQ(SignatureFormat(entry.path().string(), head), "") << entry.path();
    }
  }
}

TEST(SignaturesTest, TakeASummaryHoweverItWasSaved) {
  for (const char* head :
       {"Profile Summary\nGenerated on: x\n", "\xEF\xBB\xBFProfile Summary,,,\r\n",
        "\n;;;\n\"PROFILE SUMMARY\";;\n", "sep=;\nProfile Summary;\n"}) {
    EXPECT_EQ(SignatureFormat("any name", head), "xrt_summary") << head;
  }
  EXPECT_EQ(SignatureFormat("notes", "Profile summary of our customers\n"), "");
}

}  // namespace
}  // namespace fabscope::testing
