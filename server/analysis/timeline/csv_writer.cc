// A row for each span.
#include <fmt/format.h>

#include "base/csv.h"
#include "base/enum_words.h"
#include "server/analysis/timeline/span_writer.h"
#include "server/analysis/trace/chunks.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

class CsvWriter : public SpanWriter {
 public:
  CsvWriter(const Profile& profile, std::vector<Dependency> dependencies)
      : profile_(profile), dependencies_(std::move(dependencies)) {
    for (const std::string& name : profile.names()) names_.push_back(CsvText(name));
    for (const v1::Track& track : profile.tracks()) {
      const v1::Clock& clock = profile.clocks(track.clock());
      layers_.push_back(WordOf(track.layer()));
      tracks_.push_back(fmt::format("{},{},{},{}", CsvText(PathOf(track)), WordOf(track.role()),
                                    CsvText(IsOnHostAxis(clock) ? "host" : clock.name()),
                                    UnitOf(clock) == v1::TIME_UNIT_CYCLES ? "cycles" : "ns"));
    }
  }

  std::string_view file_ending() const override { return ".spans.csv"; }

  std::string NoteOn(const v1::Clock& clock) const override {
    if (UnitOf(clock) != v1::TIME_UNIT_CYCLES) return "";
    return fmt::format(
        "Times of the AI Engine are cycles, as the column `unit` says{}.",
        NsPerTick(clock) ? "; `start_ns` and `duration_ns` have them by its clock rate" : "");
  }

  void Begin(std::string& out) override {
    out +=
        "track,role,clock,unit,name,start,duration,detail,bytes,address,value,start_ns,duration_"
        "ns,id,layer,waits_for\n";
  }

  void Add(TrackId track, SpanId id, const Span& span, std::string& out) override {
    const v1::Track& described = profile_.tracks(track);
    const auto to = std::back_inserter(out);
    fmt::format_to(to, "{},{},{},{},{},", tracks_[track], names_[span.name], span.start,
                   span.duration, names_[span.detail]);
    if (span.Is(kHasBytes)) fmt::format_to(to, "{}", span.amount);
    out += ',';
    if (HasAddress(described, span))
      fmt::format_to(to, "{:#x}", static_cast<uint64_t>(span.address));
    out += ',';
    if (described.role() == v1::TRACK_ROLE_COUNTER) fmt::format_to(to, "{}", span.sample());
    if (span.Is(kPulses)) fmt::format_to(to, "{}", span.amount);
    const std::optional<double> tick_ns = NsPerTick(profile_.clocks(described.clock()));
    if (tick_ns == 1) {
      fmt::format_to(to, ",{},{}", span.start, span.duration);
    } else if (tick_ns) {
      fmt::format_to(to, ",{},{}", NanosecondsOf(span.start, *tick_ns),
                     NanosecondsOf(span.duration, *tick_ns));
    } else {
      out += ",,";
    }
    fmt::format_to(to, ",{},{},{}\n", id, layers_[track],
                   IdsText(DependenciesOf(dependencies_, id)));
  }

  void End(std::string& /*out*/) override {}

 private:
  const Profile& profile_;
  std::vector<Dependency> dependencies_;
  // By id, as cells.
  std::vector<std::string> layers_;
  std::vector<std::string> names_;
  std::vector<std::string> tracks_;
};

}  // namespace

std::unique_ptr<SpanWriter> NewCsvWriter(const Profile& profile,
                                         std::vector<Dependency> dependencies) {
  return std::make_unique<CsvWriter>(profile, std::move(dependencies));
}

}  // namespace fabscope
