// The value change dump of `aiesimulator --dump-vcd`.
#include <cmath>
#include <numeric>

#include <re2/re2.h>

#include "base/status.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/vcd_tiles.h"
#include "server/import/past_limit.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseVcd(const FileHead& head) {
  static const RE2 kArraySignal(R"(\$var\s.*(array|shim)\.tile_\d+_\d+\.)", RE2::Latin1);
  if (!head.title.starts_with('$') ||
      !RE2::PartialMatch(std::string(head.bytes.substr(0, 65'536)), kArraySignal))
    return std::nullopt;
  return Identity{.stage = ReadStage::kArray};
}

std::string_view TakeToken(std::string_view& text) {
  text = Trim(text);
  const std::string_view token = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(token.size());
  return token;
}

class VcdReader {
 public:
  VcdReader(Import& import, size_t file)
      : import_(import), file_(file), lines_(import.Lines(file)), tiles_(import) {}

  absl::Status Read() {
    RETURN_IF_ERROR(ReadHeader());
    RETURN_IF_ERROR(ChooseCycle());
    tiles_.AddTracks();
    bool is_cut = false;
    bool ends_in_change = false;
    for (std::string_view line; import_.trace().status().ok() && lines_.Next(line);) {
      is_cut = lines_.unterminated() && !(line.starts_with('#') && CycleOf(line));
      if (line.empty() || is_cut) continue;
      ends_in_change = line.front() > ' ' ? line.front() != '#' : ends_in_change;
      ReadChange(line);
    }
    RETURN_IF_ERROR(lines_.status());
    if (is_cut) {
      import_.MarkCutOff(lines_.place(), "in the middle of a line");
    } else if (is_of_systemc_ && ends_in_change) {
      is_cut = true;
      import_.MarkCutOff(lines_.place(), "without the time stamp that closes it");
    }
    tiles_.Settle(cycle_);
    tiles_.Finish(cycle_, is_cut ? "the VCD is cut off" : "");
    import_.SetTarget(v1::TARGET_AIE_SIMULATION);
    return absl::OkStatus();
  }

 private:
  absl::Status ReadHeader() {
    static const RE2 kTimescale(R"(^\s*(?:\$timescale)?\s*(10?0?)\s*([munpf]?)s\b)");
    bool in_timescale = false;
    for (std::string_view line; lines_.Next(line);) {
      std::string_view rest = line;
      const std::string_view keyword = TakeToken(rest);
      if (keyword == "$enddefinitions") {
        return tiles_.empty() ? Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                                     "it has no signal of an AI Engine tile; upload the VCD of "
                                     "`aiesimulator --dump-vcd`")
                              : absl::OkStatus();
      }
      if (keyword == "SystemC") is_of_systemc_ = true;
      if (keyword.starts_with('$')) in_timescale = keyword == "$timescale";
      if (std::string prefix; in_timescale && RE2::PartialMatch(std::string(line), kTimescale,
                                                                &ps_per_stamp_, &prefix)) {
        ps_per_stamp_ *= std::pow(
            1000,
            prefix.empty() ? 4 : 3 - static_cast<int>(std::string_view("munpf").find(prefix)));
      }
      if (keyword != "$var") continue;
      TakeToken(rest);
      TakeToken(rest);
      const std::string_view id = TakeToken(rest);
      if (const std::optional<VcdTiles::Probe> probe = tiles_.Declare(TakeToken(rest)))
        probes_[KeyOf(id)].push_back(*probe);
      if (std::ssize(probes_) > import_.limits().names)
        return PastLimit(&Limits::names, "{}: it has more than {} signals", lines_.place().file,
                         import_.limits().names);
    }
    RETURN_IF_ERROR(lines_.status());
    return import_.GiveUpCutFile(file_, "inside its header");
  }

  // Ids are short, so their last eight bytes tell them apart.
  static uint64_t KeyOf(std::string_view id) {
    uint64_t key = 0;
    for (const char c : id) key = key << 8 | static_cast<uint8_t>(c);
    return key;
  }

  // The file has no clock, but its stamps step by half or whole cycles, and every array runs near 1
  // GHz.
  absl::Status ChooseCycle() {
    stored::v1::Array& array = *import_.profile().mutable_array();
    if (import_.options().has_clock_mhz()) array.set_clock_mhz(import_.options().clock_mhz());
    cycle_ps_ = array.clock_mhz() > 0 ? 1e6 / array.clock_mhz() : 0;
    if (cycle_ps_ > 0) return absl::OkStatus();
    LineReader lines = import_.Lines(file_);
    int64_t step = 0;
    int stamps = 0;
    for (std::string_view line; stamps < 1000 && lines.Next(line);) {
      if (!line.starts_with('#') || lines.unterminated()) continue;
      step = std::gcd(step, std::max<int64_t>(ParseInt(line.substr(1)).value_or(0), 0));
      ++stamps;
    }
    const double step_ps = static_cast<double>(step) * ps_per_stamp_;
    const bool is_plausible = step_ps >= 300 && step_ps <= 1200;
    cycle_ps_ = !is_plausible ? 800 : step_ps <= 600 ? 2 * step_ps : step_ps;
    if (is_plausible) array.set_clock_mhz(1e6 / cycle_ps_);
    import_.diagnostics().Count(
        is_plausible ? kInferredClock : kUnknownClock, {import_.file(file_).path},
        "no file gives the clock, so a cycle is taken as {} ps{}; upload default.aierun_summary "
        "too, or give --aie-clock",
        cycle_ps_,
        is_plausible ? " from the steps of the time stamps"
                     : ", which may make cycle counts wrong, but not percentages");
    return lines.status();
  }

  void ReadChange(std::string_view line) {
    if (line.front() == '#') return ReadStamp(line);
    while (!line.empty() && line.back() <= ' ') line.remove_suffix(1);
    if (line.size() < 2 || line.front() == '$') return;
    size_t id_start = 1;
    if (line.front() == 'b' || line.front() == 'B' || line.front() == 'r') {
      for (id_start = line.size(); id_start > 0 && line[id_start - 1] > ' ';) --id_start;
    }
    const auto found = probes_.find(KeyOf(line.substr(id_start)));
    if (found == probes_.end()) return;
    uint32_t value = 0;
    for (const char bit : line.substr(0, id_start))
      value = bit == '0' || bit == '1' ? 2 * value + (bit - '0') : value;
    for (const VcdTiles::Probe& probe : found->second) tiles_.Set(probe, value);
  }

  // Nothing for a stamp that goes back, as one does that is cut short.
  std::optional<int64_t> CycleOf(std::string_view line) const {
    const double cycle =
        std::round(static_cast<double>(ParseInt(line.substr(1)).value_or(-1'000'000)) *
                       ps_per_stamp_ / cycle_ps_ +
                   1e-6);
    if (cycle < static_cast<double>(cycle_) || cycle >= static_cast<double>(kMaxTime))
      return std::nullopt;
    return static_cast<int64_t>(cycle);
  }

  void ReadStamp(std::string_view line) {
    const std::optional<int64_t> cycle = CycleOf(line);
    if (!cycle) {
      return import_.diagnostics().Count(kBadRow, lines_.place(),
                                         "'{}' is no time after the one before", Excerpt(line));
    }
    tiles_.Settle(cycle_);
    cycle_ = *cycle;
  }

  Import& import_;
  size_t file_;
  LineReader lines_;
  VcdTiles tiles_;
  absl::flat_hash_map<uint64_t, std::vector<VcdTiles::Probe>> probes_;
  // By its version. The simulator's writer ends a file with the last time; others need not.
  bool is_of_systemc_ = false;
  double ps_per_stamp_ = 1;
  double cycle_ps_ = 0;
  int64_t cycle_ = 0;
};

absl::Status ReadVcd(Import& import, std::span<const size_t> files) {
  return VcdReader(import, files.front()).Read();
}

}  // namespace

const Format kVcd{
    .id = "aie_vcd", .title = "aiesimulator VCD", .recognise = RecogniseVcd, .read = ReadVcd};

}  // namespace fabscope::aie
