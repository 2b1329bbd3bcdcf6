#include "client/cli/render/render.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "present/table.h"

namespace fabscope::testing {
namespace {

v1::Table TableOfRanges(const std::string& label) {
  v1::Table table =
      MakeTable("ranges", "", v1::SOURCE_TRACE, {{"label", "Label"}, {"total_ms", "Total", "ms"}});
  AddRow(table, {label, -1.25});
  AddRow(table, {"b", std::optional<double>()});
  return table;
}

TEST(RenderTest, TextStaysTextInASpreadsheet) {
  EXPECT_EQ(cli::RenderCsv(TableOfRanges("=SUM(1,\"2\")")),
            "label,total_ms\n\"'=SUM(1,\"\"2\"\")\",-1.25\nb,\n");
}

TEST(RenderTest, AVeryLongCellWidensOnlyItsOwnRow) {
  const std::string command(300, 'x');
  EXPECT_EQ(cli::RenderForTerminal(TableOfRanges(command), 100),
            "Label  Total (ms)\n" + command + "      -1.250\nb               -\n");
}

TEST(RenderTest, TextStaysTextInMarkdown) {
  EXPECT_EQ(cli::RenderMarkdown(TableOfRanges("a|<b>[c]\n")),
            "| Label | Total (ms) |\n| --- | ---: |\n| a\\|\\<b\\>\\[c\\]\\\\x0a | -1.250 |\n| b | "
            "- |\n");
}

TEST(RenderTest, ASentenceKeepsItsCodeMarksInMarkdownAndNoOthers) {
  EXPECT_EQ(cli::MarkdownSentence("`fabscope accept RUN` or `a_b`, not <c>"),
            R"(`fabscope accept RUN` or `a_b`, not \<c\>)");
  EXPECT_EQ(cli::MarkdownSentence("an odd `<b>"), R"(an odd \`\<b\>)");
  EXPECT_EQ(cli::MarkdownSentence("``<b>`"), R"(\`\`\<b\>\`)");
  EXPECT_EQ(cli::MarkdownSentence("`a``<b>`"), R"(`a`\`\<b\>\`)");
  EXPECT_EQ(cli::MarkdownSentence("http://a.example/`<b>`"), R"(http://a.example/\`\<b\>\`)");
  EXPECT_EQ(cli::MarkdownSentence("`a\nb`"), R"(`a\x0ab`)");
}

TEST(RenderTest, TextCannotDriveATerminalAndWideCharactersLineUp) {
  EXPECT_EQ(cli::RenderForTerminal(TableOfRanges("\033[2J表"), 80),
            "Label      Total (ms)\n\\x1b[2J表      -1.250\nb                   -\n");
}

TEST(RenderTest, AWideTableGoesOnBelowWithItsNames) {
  v1::Table table =
      MakeTable("t", "T", v1::SOURCE_UNSPECIFIED, {{"name", "Name"}, {"a", "A"}, {"b", "B"}});
  AddRow(table, {"row", 123'456'789, 987'654'321});
  EXPECT_EQ(cli::RenderForTerminal(table, 20),
            "T\n  Name          A\n  row   123456789\n  Name          B\n  row   987654321\n");
}

TEST(RenderTest, HeadingsFoldAndNumbersOfAUnitShareTheirDecimals) {
  v1::Table table = MakeTable(
      "t", "", v1::SOURCE_UNSPECIFIED,
      {{"name", "Name"}, {"none", "None"}, {"mean_ms", "Mean per call", "ms"}, {"value", "Value"}});
  AddRow(table, {"a", "", 2, 1e-9});
  AddRow(table, {"b", Cell(), 0.00123, 2});
  EXPECT_EQ(cli::RenderForTerminal(table, 80),
            "       Mean per\n"
            "Name  call (ms)  Value\n"
            "a       2.00000  1e-09\n"
            "b       0.00123      2\n");
}

}  // namespace
}  // namespace fabscope::testing
