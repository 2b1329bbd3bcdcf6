// Follows the manual as a reader would; docs/contributing.md says which blocks are run.
#include <fstream>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

std::string ReadPage(const std::string& path) {
  return (std::ostringstream() << std::ifstream(FABSCOPE_SOURCE_DIR "/" + path).rdbuf()).str();
}

// Adds the page, and then those that the first cells of a README's tables link to.
void AddWithListedPages(const std::filesystem::path& page, std::vector<std::string>& pages) {
  pages.push_back(page);
  if (page.filename() != "README.md") return;
  const std::string text = ReadPage(page);
  re2::StringPiece rest(text);
  for (std::string listed;
       RE2::FindAndConsume(&rest, R"(\n\| \[[^\]]+\]\(([\w/-]+\.md)\))", &listed);)
    AddWithListedPages(page.parent_path() / listed, pages);
}

std::vector<std::string> PagesInOrder() {
  std::vector<std::string> pages;
  AddWithListedPages("README.md", pages);
  // It makes the first token, which the examples of the API do not send.
  std::ranges::stable_partition(
      pages, [](const std::string& page) { return page != "docs/guide/server.md"; });
  return pages;
}

// A column's width depends on the rows that the manual leaves out.
std::vector<std::string> SqueezedLines(std::string text) {
  RE2::GlobalReplace(&text, " +", " ");
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, '\n')) {
    if (!Trim(line).empty()) lines.emplace_back(Trim(line));
  }
  return lines;
}

// Empty if the output has all lines in their order.
std::string FirstMissingLine(const std::string& shown, const std::string& output) {
  const std::vector<std::string> printed = SqueezedLines(output);
  auto next = printed.begin();
  for (const std::string& line : SqueezedLines(shown)) {
    next = std::find(next, printed.end(), line);
    if (next++ == printed.end()) return line;
  }
  return "";
}

class DocsTest : public EndToEndTest {
 protected:
  // Leaves what the quick start does, in a folder that passes for the checkout and the home.
  void Prepare() {
    Shell(R"sh(ln -s "$SOURCE/deploy" .; ln -s data fabscope-data; touch exports
        for name in fir-synthetic firmware hang-synthetic frames; do
          fabscope upload "$SAMPLES/$name" --project samples --test $name --name $name
        done)sh");
    Shell(has_corpus_ ? R"sh(cd "$FABSCOPE_CORPUS"
        fabscope upload xrt/ultra96-mmult-1-2020.1 --project mmult --name before
        fabscope upload xrt/ultra96-mmult-2-2020.1 --project mmult --name after
        fabscope upload aie/npu-matmul-buffer-full --project matmul
        fabscope upload npu/vecscalar-2025 --project npu)sh"
                      : R"sh(fabscope-bench vcd 64 20 20000 0 >steady.vcd
        for name in before after; do fabscope upload "$SAMPLES/fir-synthetic" --project mmult --name $name; done
        fabscope upload steady.vcd --project matmul
        fabscope upload steady.vcd --project npu)sh");
  }

  void Follow(const std::string& commands, const std::string& shown) {
    const std::map<std::string, std::string> addresses = {
        {"127.0.0.1:7410", Shell("printf %s $FABSCOPE_SERVER")},
        {"127.0.0.1:7411", Shell("printf %s ${HTTP#http://}")}};
    const Outcome outcome = Try("source exports; export HOME=$PWD\n" +
                                absl::StrReplaceAll(commands, addresses) + "export -p >exports");
    EXPECT_EQ(outcome.exit_code, shown.starts_with("Failed:") ? 1 : 0) << outcome.output;
    if (Contains(commands, "samples/runs/latest")) {
      EXPECT_THAT(outcome.output, ::testing::HasSubstr("xrt::bo::sync"));
    }
    // These examples show real runs, for which synthetic ones stand in without the corpus.
    if (!has_corpus_ && RE2::PartialMatch(commands, " (mmult|matmul|npu)/")) return;
    EXPECT_EQ(FirstMissingLine(absl::StrReplaceAll(shown, addresses), outcome.output), "")
        << outcome.output;
  }

 private:
  bool has_corpus_ = std::getenv("FABSCOPE_CORPUS") != nullptr;
};

TEST_F(DocsTest, TheCommandsOfEveryPageWorkAndPrintWhatItShows) {
  Prepare();
  int examples = 0;
  for (const std::string& page : PagesInOrder()) {
    const std::string text = ReadPage(page);
    re2::StringPiece rest(text);
    std::string commands;
    std::string shown;
    while (RE2::FindAndConsume(&rest, "(?s)```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", &commands,
                               &shown)) {
      SCOPED_TRACE(std::string(page).append(":\n").append(commands));
      ++examples;
      if (commands.starts_with("grpcurl") && !Has("grpcurl")) {
        fmt::print("One example of {} is left out, since grpcurl is not on PATH.\n", page);
        continue;
      }
      Follow(commands, shown);
    }
  }
  EXPECT_EQ(Shell(R"(cat "$SOURCE"/README.md "$SOURCE"/docs/{,*/}*.md | grep -cx '```sh')"),
            std::to_string(examples) + "\n");
}

// As GitHub makes them.
std::string AnchorOf(std::string heading) {
  RE2::GlobalReplace(&heading, R"([^\w\- ])", "");
  return absl::StrReplaceAll(Lower(heading), {{" ", "-"}});
}

TEST(DocsLinksTest, EveryLinkLeadsToAFileAndAHeading) {
  for (const std::filesystem::path page : PagesInOrder()) {
    const std::string text = ReadPage(page);
    re2::StringPiece rest(text);
    std::string file;
    std::string anchor;
    while (RE2::FindAndConsume(&rest, R"(\]\(([\w./-]*)(?:#([\w-]+))?\))", &file, &anchor)) {
      const std::filesystem::path target = file.empty() ? page : page.parent_path() / file;
      EXPECT_TRUE(std::filesystem::exists(FABSCOPE_SOURCE_DIR / target)) << page << ": " << file;
      if (anchor.empty()) continue;
      std::vector<std::string> anchors;
      const std::string linked = ReadPage(target);
      re2::StringPiece lines(linked);
      for (std::string heading; RE2::FindAndConsume(&lines, "\n#+ ([^\n]+)", &heading);)
        anchors.push_back(AnchorOf(heading));
      EXPECT_THAT(anchors, ::testing::Contains(anchor)) << page << ": " << file;
    }
  }
}

}  // namespace
}  // namespace fabscope::testing
