// VTF traces: the sections HEADER, STRUCTURE, MAPPING, EVENTS and DEPENDENCIES.
#include <algorithm>
#include <array>
#include <set>

#include <re2/re2.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/import.h"
#include "server/import/past_limit.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/preamble.h"
#include "server/import/xrt/stamp.h"
#include "server/import/xrt/tracks.h"
#include "server/import/xrt/vtf_spans.h"

namespace fabscope::xrt {
namespace {

enum class Section : uint8_t { kHeader, kStructure, kMapping, kEvents, kDependencies };

constexpr std::array<std::string_view, 5> kSectionNames = {"HEADER", "STRUCTURE", "MAPPING",
                                                           "EVENTS", "DEPENDENCIES"};

std::optional<Section> SectionOpenedBy(const Row& row) {
  for (size_t i = 0; row.size() == 1 && i < kSectionNames.size(); ++i) {
    if (EqualsIgnoringCase(row[0], kSectionNames[i])) return static_cast<Section>(i);
  }
  return std::nullopt;
}

// Parts of a split trace are told apart by their first event, or failing that by their names.
int64_t PartNumber(const FileHead& head) {
  static const RE2 kFirstEvent(R"((?i)[\r\n]"?EVENTS\W+(\d+))", RE2::Latin1);
  static const RE2 kNumberedName(R"(^(\d{1,9})-)");
  int64_t number = 0;
  if (RE2::PartialMatch({head.bytes.data(), head.bytes.size()}, kFirstEvent, &number))
    return number;
  RE2::PartialMatch(std::string(BaseName(head.path)), kNumberedName, &number);
  return INT64_MAX / 2 + number;
}

// A process numbers its events once, so the first one tells a trace however it was saved.
std::string FingerprintOf(const FileHead& head, const Stamp& stamp, std::string_view group) {
  static const RE2 kFirstEvent(R"((?i)[\r\n]"?EVENTS\W+(\d+)\W+\d+\W+([\d.]+))", RE2::Latin1);
  int64_t id = 0;
  double ms = 0;
  if (!stamp.process_id ||
      !RE2::PartialMatch({head.bytes.data(), head.bytes.size()}, kFirstEvent, &id, &ms))
    return "";
  return fmt::format("{} {} {} {}", *stamp.process_id, group, id, ms);
}

std::optional<Identity> RecogniseVtf(const FileHead& head) {
  if (!EqualsIgnoringCase(head.title, "HEADER")) return std::nullopt;
  Identity identity;
  Stamp stamp;
  bool is_vtf = false;
  std::string trace_id;
  std::string group;
  for (const std::string_view line : FilledLines(head.bytes, 40)) {
    const Row row(line);
    const std::string key = Lower(row[0]);
    is_vtf = is_vtf || key == "vtf file version";
    if (key == "vtf file type" && row[1] == "1") identity.stage = ReadStage::kDevice;
    if (key == "pid") stamp.process_id = ParseInt(row[1]);
    if (key == "generated on") stamp.local_ms = ParseLocalMs(row[1]);
    if (key == "traceid") trace_id = row[1];
    if (key == "group_start" && group.empty()) group = row[1];
  }
  // A program that is killed early can leave just the first word.
  if (!is_vtf && (head.follows_other_rows || FilledLines(head.bytes, 2).size() > 1))
    return std::nullopt;
  if (identity.stage != ReadStage::kDevice) identity.variant = LayerOfGroup(group);
  if (EqualsIgnoringCase(group, "User and Internal Events")) identity.stage = ReadStage::kLabels;
  // The Vitis AI tracer is a process of its own, and writes after the run.
  if (LayerOf(identity) != v1::LAYER_VART) identity.details = stamp;
  if (!trace_id.empty()) identity.series = fmt::format("{:>20} {}", trace_id, group);
  identity.part = PartNumber(head);
  identity.fingerprint = FingerprintOf(head, stamp, group);
  return identity;
}

class VtfReader {
 public:
  VtfReader(Import& import, size_t first_file)
      : import_(import), identity_(import.file(first_file).identity), spans_(import, first_file) {}

  absl::Status ReadFile(size_t file) {
    LineReader lines = import_.Lines(file);
    spans_.BeginFile(file);
    section_ = Section::kHeader;
    groups_.clear();
    first_events_.clear();
    bool cut_in_line = false;
    for (std::string_view line; lines.Next(line);) {
      if (BelongsToOtherTrace(line)) {
        import_.MarkJoined(lines.place());
        return absl::OkStatus();
      }
      if (section_ == Section::kEvents && !spans_.AddPlainEvents(lines, line)) break;
      if (row_.Parse(line); !row_.empty()) {
        cut_in_line = lines.unterminated() && !CanEndFile();
        if (!cut_in_line) RETURN_IF_ERROR(ReadRow(lines.place()));
      }
      if (!spans_.CanGoOn()) break;
    }
    if (!import_.trace().status().ok()) return absl::OkStatus();
    if (!spans_.CanGoOn()) return import_.RefuseOpenSpans(lines.place());
    RETURN_IF_ERROR(lines.status());
    // The Vitis AI tracer leaves out the last section.
    const Section last =
        LayerOf(identity_) == v1::LAYER_VART ? Section::kEvents : Section::kDependencies;
    if (section_ < last || cut_in_line) {
      import_.MarkCutOff(lines.place(), fmt::format("in its {} section",
                                                    kSectionNames[static_cast<size_t>(section_)]));
      if (section_ < Section::kDependencies) spans_.MarkLoss("the trace file is cut off");
    }
    return absl::OkStatus();
  }

  absl::Status Finish() { return spans_.Finish(); }

 private:
  // The parts of a split trace are of one process and number their events on. A copy starts again.
  bool BelongsToOtherTrace(std::string_view line) {
    if (section_ == Section::kHeader && !first_events_.empty()) {
      const Row row(line);
      return EqualsIgnoringCase(row[0], "PID") &&
             ParseInt(row[1]) != identity_.DetailsAs<Stamp>().process_id;
    }
    if (!awaits_first_event_) return false;
    const std::optional<int64_t> id = ParseInt(Row(line)[0]);
    if (!id) return false;
    awaits_first_event_ = false;
    return !first_events_.insert(*id).second;
  }

  bool CanEndFile() const {
    if (section_ == Section::kEvents && LayerOf(identity_) == v1::LAYER_VART)
      return row_.size() > 6;
    return section_ == Section::kDependencies || SectionOpenedBy(row_) == Section::kDependencies;
  }

  absl::Status ReadRow(const Place& place) {
    if (const std::optional<Section> opened = SectionOpenedBy(row_)) {
      section_ = *opened;
      awaits_first_event_ = section_ == Section::kEvents;
    } else if (section_ == Section::kHeader) {
      ReadHeaderRow();
    } else if (section_ == Section::kStructure) {
      return ReadStructureRow(place);
    } else if (section_ == Section::kMapping) {
      const int64_t id = ParseInt(row_[0]).value_or(-1);
      if (id >= 0) return spans_.DefineString(id, row_.Joined(1));
      CountBadRow(place, "an id and a string");
    } else if (VtfEvent event; section_ == Section::kEvents && ParseEvent(row_, event)) {
      spans_.Add(event, place.line);
    } else if (section_ == Section::kEvents) {
      CountBadRow(place, "an event (id, start id, time, row, type)");
    } else if (const auto from = ParseInt(row_[0]), to = ParseInt(row_[1]); from > 0 && to > 0) {
      import_.trace().AddLink(LayerOf(identity_), *from, *to);
    }
    return absl::OkStatus();
  }

  void ReadHeaderRow() {
    if (LayerOf(identity_) == v1::LAYER_VART) return;
    const std::string key = Lower(row_[0]);
    // With one space this key holds the release, and with two the build.
    if (key == "xrt version" || key == "tool version") {
      SetIfEmpty(*import_.environment().mutable_tool_version(), row_[1]);
    }
    if (key == "xrt  version") SetIfEmpty(*import_.environment().mutable_xrt_version(), row_[1]);
    if (key == "target") import_.SetTarget(ParseTarget(row_[1]));
  }

  absl::Status ReadStructureRow(const Place& place) {
    const std::string key = Lower(row_[0]);
    if (key == "group_start" || key == "group_summary_start") {
      if (std::ssize(groups_) == import_.limits().nesting) {
        return PastLimit(&Limits::nesting, "{}:{}: groups are nested more than {} deep", place.file,
                         place.line, import_.limits().nesting);
      }
      groups_.push_back({ToText(row_[1]), ToText(row_.Joined(2))});
    } else if (key == "group_end") {
      // A load without a design leaves its group open, so the outermost name closes them all.
      if (!groups_.empty() && groups_.size() <= 2 && groups_.front().text == row_[1] &&
          groups_.back().text != row_[1]) {
        groups_.clear();
      }
      if (!groups_.empty()) groups_.pop_back();
    } else if (key == "static_row" || key == "dynamic_row" || key == "dynamic_row_summary") {
      const int64_t id = ParseInt(row_[1]).value_or(-1);
      if (id >= 0) spans_.DefineRow(id, AddTrack(ToText(row_[2])));
      if (id < 0) CountBadRow(place, "a row with an id");
    } else if (key != "optional_function_internal") {
      CountBadRow(place, "a group or a row");
    }
    return absl::OkStatus();
  }

  TrackId AddTrack(std::string label) {
    std::vector<Label> path = groups_;
    path.push_back({std::move(label)});
    const bool on_device = identity_.stage == ReadStage::kDevice;
    if (!clock_) clock_ = ChooseClock(path.front().text);
    const std::string& clock_name = import_.profile().clocks(*clock_).name();
    if (on_device && path.size() > 1) path.front().text = clock_name;
    v1::Track track = on_device ? DescribeDeviceTrack(path) : DescribeHostTrack(path);
    track.set_clock(*clock_);
    if (on_device) track.set_device(clock_name);
    import_.AddKernel(track.kernel());
    return import_.trace().Track(std::move(track));
  }

  ClockId ChooseClock(const std::string& platform) {
    const Profile& profile = import_.profile();
    if (identity_.stage == ReadStage::kDevice) {
      // Each card has a file and a clock of its own, but cards of one kind have one name.
      const std::string kind = platform.empty() ? "device" : platform;
      std::string name = kind;
      for (int number = 2; std::ranges::count(profile.clocks(), name, &v1::Clock::name) > 0;
           ++number) {
        name = fmt::format("{} #{}", kind, number);
      }
      return import_.trace().Clock(name, v1::CLOCK_KIND_DEVICE);
    }
    if (LayerOf(identity_) != v1::LAYER_VART || !import_.trace().HasAnySpans()) return kHostClock;
    return import_.trace().Clock("Vitis AI", v1::CLOCK_KIND_FOREIGN);
  }

  void CountBadRow(const Place& place, std::string_view expected) {
    import_.diagnostics().Count(kBadRow, place, "expected {}, found '{}'", expected,
                                Excerpt(row_.Joined(0)));
    if (section_ == Section::kEvents && !std::exchange(lost_rows_, true)) {
      spans_.MarkLoss("some rows of the trace could not be read");
    }
  }

  Import& import_;
  const Identity& identity_;
  VtfSpans spans_;
  Section section_ = Section::kHeader;
  Row row_;
  std::vector<Label> groups_;
  std::optional<ClockId> clock_;
  bool lost_rows_ = false;
  // Of each EVENTS section in the present file.
  std::set<int64_t> first_events_;
  bool awaits_first_event_ = false;
};

absl::Status ReadVtf(Import& import, std::span<const size_t> files) {
  VtfReader reader(import, files.front());
  for (const size_t file : files) RETURN_IF_ERROR(reader.ReadFile(file));
  return reader.Finish();
}

}  // namespace

const Format kVtfTrace{.id = "xrt_trace",
                       .title = "trace",
                       .recognise = RecogniseVtf,
                       .read = ReadVtf,
                       .is_table = true};

}  // namespace fabscope::xrt
