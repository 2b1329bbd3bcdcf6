// Vivado's timing summary. Its tables come first, and then megabytes of paths.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/choice.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

using stored::v1::TimingPath;

constexpr size_t kKeptPaths = 20;
constexpr int kMaxClocks = 10'000;

struct Word {
  std::string_view text;
  size_t end = 0;
};

std::vector<Word> WordsOf(std::string_view line) {
  std::vector<Word> words;
  for (size_t end = 0, start = 0; (start = line.find_first_not_of(' ', end)) != line.npos;) {
    end = std::min(line.find(' ', start), line.size());
    words.push_back({line.substr(start, end - start), end});
  }
  return words;
}

// A table of slacks. Any cell may be blank, so a figure is known by where it ends.
class SlackTable {
 public:
  // Gives a row once the heading and its ruler are past.
  std::optional<ClockTiming> Take(std::string_view line) {
    if (first_figure_ == std::string_view::npos) {
      first_figure_ = line.find("WNS(ns)");
      return std::nullopt;
    }
    const std::vector<Word> words = WordsOf(line);
    if (words.empty() || (has_ruler() && line.starts_with("--"))) return std::nullopt;
    if (!ends_.empty()) return RowOf(words);
    for (const Word& dashes : words) {
      if (dashes.end > first_figure_ && ends_.size() < kColumns) ends_.push_back(dashes.end);
    }
    return std::nullopt;
  }

  bool has_ruler() const { return !ends_.empty(); }

 private:
  static constexpr size_t kColumns = 12;

  std::optional<ClockTiming> RowOf(const std::vector<Word>& words) const {
    std::array<std::optional<double>, kColumns> figures;
    std::vector<std::string_view> names;
    for (const Word& word : words) {
      const auto column = std::ranges::find(ends_, word.end);
      if (column != ends_.end()) {
        figures[column - ends_.begin()] = FigureIn(word.text);
      } else if (word.end <= first_figure_ && !FigureIn(word.text)) {
        names.push_back(word.text);
      } else {
        return std::nullopt;
      }
    }
    ClockTiming row;
    row.set_name(ToText(fmt::format("{}", fmt::join(names, " > "))));
    Slack& slack = *row.mutable_slack();
    Put(slack, &Slack::set_setup, figures[0]);
    // Without a worst slack, the totals are a row of zeros that checked nothing.
    if (figures[0]) Put(slack, &Slack::set_total_setup, figures[1]);
    if (figures[0]) Put(slack, &Slack::set_failing_setup_endpoints, figures[2]);
    Put(slack, &Slack::set_hold, figures[4]);
    Put(slack, &Slack::set_pulse_width, figures[8]);
    return row;
  }

  size_t first_figure_ = std::string_view::npos;
  std::vector<size_t> ends_;
};

class TimingReader {
 public:
  explicit TimingReader(Import& import) : import_(import) {}

  void Take(std::string_view line, const Place& place) {
    if (line.starts_with("| ") && !line.starts_with("| -")) {
      section_ = Trim(line.substr(1));
      has_all_tables_ = has_all_tables_ || section_ == "Inter Clock Table";
      table_ = {};
    } else if (section_ == "Timing Details") {
      TakeLineOfPath(Trim(line));
    } else if (section_ == "Design Timing Summary") {
      const std::optional<ClockTiming> row = timing_.has_slack() ? std::nullopt : table_.Take(line);
      if (row && row->name().empty()) *timing_.mutable_slack() = row->slack();
    } else if (section_ == "Clock Summary") {
      static const Pattern kClock(R"(^\s*(\S+)\s+\{)");
      static const Pattern kPeriod(R"(\}\s+(\S+))");
      if (periods_.size() < kMaxClocks)
        periods_[ToText(Find(line, kClock))] = FigureIn(Find(line, kPeriod));
    } else if (section_ == "Intra Clock Table") {
      TakeRow(line, place, *timing_.mutable_clocks());
    } else if (section_ == "Inter Clock Table" || section_ == "Other Path Groups Table") {
      TakeRow(line, place, *timing_.mutable_crossings());
    } else {
      static const Pattern kUnclocked(
          R"(There (?:are|is) (\d+) register/latch pins? with no clock)");
      timing_.set_unclocked_pins(timing_.unclocked_pins() +
                                 FigureIn(Find(line, kUnclocked)).value_or(0));
    }
  }

  absl::StatusOr<Timing> Finish(Origin origin) && {
    if (!timing_.has_slack()) return LacksPart("Design Timing Summary");
    if (!has_all_tables_) {
      import_.diagnostics().Count(kBadPart, {origin.file()},
                                  "the report ends early, so clocks and paths are missing");
    }
    KeepWorstPaths();
    timing_.mutable_paths()->Add(paths_.begin(), paths_.end());
    for (ClockTiming& clock : *timing_.mutable_clocks())
      Put(clock, &ClockTiming::set_period_ns, periods_[clock.name()]);
    // A name can mislead, as `ddr_init` does. A routed design may still have an estimated net.
    const bool is_routed = origin.stage() >= stored::v1::STAGE_ROUTED;
    const bool nets_decide = is_routed ? stage_of_nets_ == stored::v1::STAGE_SYNTHESISED
                                       : stage_of_nets_ != stored::v1::STAGE_UNSPECIFIED;
    if (nets_decide) origin.set_stage(stage_of_nets_);
    *timing_.mutable_origin() = std::move(origin);
    return std::move(timing_);
  }

 private:
  void TakeRow(std::string_view line, const Place& place,
               google::protobuf::RepeatedPtrField<ClockTiming>& rows) {
    const bool is_row = table_.has_ruler() && !Trim(line).empty() && !line.starts_with("--");
    const std::optional<ClockTiming> row = table_.Take(line);
    if (row && !row->name().empty() && rows.size() < kMaxClocks) {
      *rows.Add() = *row;
    } else if (is_row) {
      import_.diagnostics().Count(kBadRow, place, "a row does not fit its table, and is left out");
    }
  }

  void TakeLineOfPath(std::string_view line) {
    if (line.starts_with("net (")) return NoteStateOfNet(line);
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view key = Trim(line.substr(0, colon));
    const std::string_view value = Trim(line.substr(colon + 1));
    static const Pattern kNanoseconds(R"(^(-?[\d.]+)ns)");
    if (key.starts_with("Slack")) {
      const std::optional<double> slack = FigureIn(Find(value, kNanoseconds));
      path_.reset();
      if (slack) path_.emplace().set_slack_ns(*slack);
    }
    if (!path_) return;
    static const Pattern kLogic(R"(logic ([\d.]+)ns)");
    static const Pattern kRoute(R"(route ([\d.]+)ns)");
    if (key == "Source") path_->set_source(ToText(value));
    if (key == "Destination") path_->set_destination(ToText(value));
    if (key == "Path Group") path_->set_group(ToText(value));
    if (key == "Path Type") path_->set_type(ToText(value.substr(0, value.find(' '))));
    if (key == "Requirement")
      Put(*path_, &TimingPath::set_requirement_ns, FigureIn(Find(value, kNanoseconds)));
    if (key == "Data Path Delay") {
      Put(*path_, &TimingPath::set_logic_ns, FigureIn(Find(value, kLogic)));
      Put(*path_, &TimingPath::set_route_ns, FigureIn(Find(value, kRoute)));
    }
    if (key != "Logic Levels") return;
    Put(*path_, &TimingPath::set_logic_levels, FigureIn(value));
    // The router leaves every hold path just above zero, which says nothing.
    const bool is_setup = path_->type() == "Setup" || path_->type() == "Max";
    if (is_setup || path_->slack_ns() < 0) paths_.push_back(*path_);
    path_.reset();
    if (paths_.size() > 2 * kKeptPaths) KeepWorstPaths();
  }

  // Summaries up to 2022.2 name no stage, but the least finished net shows it.
  void NoteStateOfNet(std::string_view line) {
    using enum stored::v1::Stage;
    const Stage stage = Contains(line, "unplaced)")    ? STAGE_SYNTHESISED
                        : Contains(line, "estimated)") ? STAGE_PLACED
                        : Contains(line, " routed)")   ? STAGE_ROUTED
                                                       : stage_of_nets_;
    stage_of_nets_ = stage_of_nets_ == STAGE_UNSPECIFIED ? stage : std::min(stage, stage_of_nets_);
  }

  void KeepWorstPaths() {
    std::ranges::stable_sort(paths_, {}, &TimingPath::slack_ns);
    paths_.resize(std::min(paths_.size(), kKeptPaths));
  }

  Import& import_;
  Timing timing_;
  std::string section_;
  bool has_all_tables_ = false;
  SlackTable table_;
  std::map<std::string, std::optional<double>> periods_;
  std::optional<TimingPath> path_;
  std::vector<TimingPath> paths_;
  Stage stage_of_nets_ = stored::v1::STAGE_UNSPECIFIED;
};

absl::Status ReadTimingSummary(Import& import, std::span<const size_t> files) {
  TimingReader reader(import);
  RETURN_IF_ERROR(
      ForEachLine(import, files.front(),
                  [&](std::string_view line, const Place& place) { reader.Take(line, place); }));
  ASSIGN_OR_RETURN(Timing timing,
                   std::move(reader).Finish(HeadOfReport(import.file(files.front())).origin));
  *import.profile().mutable_build()->mutable_timing() = std::move(timing);
  return absl::OkStatus();
}

}  // namespace

const Format kTimingSummary{
    .id = "vivado_timing",
    .title = "timing summary",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kTimingSummary.id, head); },
    .read = ReadTimingSummary};

}  // namespace fabscope::build
