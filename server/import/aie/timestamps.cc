// aie_event_timestamps.bin. Its header has the generation and the clock that XRT's trace lacks, and
// its packets pair the host's time with the array's timer.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/byte_reader.h"
#include "base/status.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/import.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseTimestamps(const FileHead& head) {
  if (!head.bytes.starts_with("AMD AIE DATA 01")) return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kBuild, .slot = "timestamps"};
}

absl::Status ReadTimestamps(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(const std::string head, import.Head(files.front()));
  ByteReader header(head);
  // The signature and the device's name.
  header.Bytes(64);
  const auto generation = static_cast<double>(header.Number(4));
  // The file's type and version, and padding.
  header.Bytes(12);
  const auto clock_mhz = std::bit_cast<double>(header.Number(8));
  if (header.overran())
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "it ends inside its header; copy it again");
  SetGeneration(generation, *import.profile().mutable_array());
  SetClock(clock_mhz, *import.profile().mutable_array());
  return absl::OkStatus();
}

struct TimerSample {
  // Halfway through the read.
  int64_t host_ns = 0;
  int64_t read_ns = 0;
  int64_t timer = 0;
};

// The one that was read most quickly, and so is timed best.
std::optional<TimerSample> BestSampleOf(std::string_view packet) {
  constexpr uint64_t kMagic = 0xC1FC'1FC1;
  constexpr uint64_t kTimerEvent = 777;
  constexpr size_t kEventBytes = 36;
  ByteReader header(packet);
  if (header.Number(4) != kMagic) return std::nullopt;
  // The version.
  header.Bytes(4);
  const uint64_t content_bytes = header.Number(4);
  // Padding, and the first and last time.
  header.Bytes(20);

  ByteReader events(header.Bytes(std::min<uint64_t>(content_bytes, header.left())));
  std::optional<TimerSample> best;
  while (events.left() >= kEventBytes) {
    const uint64_t kind = events.Number(4);
    const uint64_t before = events.Number(8);
    const uint64_t after = events.Number(8);
    const uint64_t timer = events.Number(8);
    // The column and the row.
    events.Bytes(8);
    if (kind != kTimerEvent || before > after || std::max(after, timer) >= kMaxTime / 4) continue;
    const TimerSample sample{.host_ns = static_cast<int64_t>((before + after) / 2),
                             .read_ns = static_cast<int64_t>(after - before),
                             .timer = static_cast<int64_t>(timer)};
    if (!best || sample.read_ns < best->read_ns) best = sample;
  }
  return best;
}

// One for each packet.
absl::StatusOr<std::vector<TimerSample>> ReadSamples(Import& import, size_t file) {
  constexpr size_t kHeaderBytes = 96;
  constexpr size_t kPacketBytes = 2048;
  std::vector<TimerSample> samples;
  std::string pending;
  size_t at = kHeaderBytes;
  const std::unique_ptr<ByteStream> stream = import.Bytes(file);
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view stretch, stream->Next());
    if (stretch.empty()) return samples;
    pending += stretch;
    for (; at + kPacketBytes <= pending.size(); at += kPacketBytes) {
      const auto sample = BestSampleOf(std::string_view(pending).substr(at, kPacketBytes));
      if (sample) samples.push_back(*sample);
    }
    const size_t used = std::min(at, pending.size());
    pending.erase(0, used);
    at -= used;
  }
}

// Nothing unless all samples lie on one line at about the clock's rate, as after a reset they do
// not.
std::optional<v1::HostPlacement> FitSamples(const std::vector<TimerSample>& samples, double mhz) {
  // Over less than this, the time that a read takes would spoil the rate.
  constexpr int64_t kLeastSpanNs = 100'000'000;
  constexpr double kRateTolerance = 0.01;
  constexpr double kSlackNs = 100'000;
  const TimerSample& first = samples.front();
  const TimerSample& last = samples.back();
  const double nominal = 1000 / mhz;
  double rate = nominal;
  if (last.host_ns - first.host_ns >= kLeastSpanNs && last.timer > first.timer) {
    rate = static_cast<double>(last.host_ns - first.host_ns) /
           static_cast<double>(last.timer - first.timer);
  }
  if (std::abs(rate / nominal - 1) > kRateTolerance) return std::nullopt;

  double worst_ns = static_cast<double>(first.read_ns) / 2;
  for (const TimerSample& sample : samples) {
    const double miss_ns = std::abs(static_cast<double>(sample.host_ns - first.host_ns) -
                                    rate * static_cast<double>(sample.timer - first.timer));
    if (miss_ns > kSlackNs + static_cast<double>(first.read_ns + sample.read_ns))
      return std::nullopt;
    worst_ns = std::max(worst_ns, miss_ns);
  }
  v1::HostPlacement placement;
  placement.set_cycle(first.timer);
  placement.set_host_ns(first.host_ns);
  placement.set_ns_per_cycle(rate);
  placement.set_uncertainty_ns(std::llround(worst_ns));
  return placement;
}

}  // namespace

absl::Status PlaceTraceOnHostAxis(Import& import) {
  const std::vector<InputFile>& files = import.set().files;
  const auto file = std::ranges::find_if(files, [](const InputFile& each) {
    return each.format == &kTimestamps && each.verdict == Verdict::kRead;
  });
  const double mhz = import.profile().array().clock_mhz();
  if (file == files.end() || mhz <= 0) return absl::OkStatus();
  if (import.set().IsLeftOver(*file)) {
    import.diagnostics().Count(kUnplacedTrace, {file->path},
                               "the run summary does not list it, so it may be of another run, and "
                               "the trace stays off the host's axis");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::vector<TimerSample> samples,
                   ReadSamples(import, file - files.begin()));
  if (samples.empty()) return absl::OkStatus();
  const std::optional<v1::HostPlacement> placement = FitSamples(samples, mhz);
  if (!placement) {
    import.diagnostics().Count(
        kUnplacedTrace, {file->path},
        "the array's timer does not run evenly at {} MHz, as when the design "
        "was loaded again, so the trace stays off the host's axis",
        mhz);
    return absl::OkStatus();
  }
  for (v1::Clock& clock : *import.profile().mutable_clocks()) {
    if (clock.kind() == v1::CLOCK_KIND_CYCLES) *clock.mutable_on_host() = *placement;
  }
  return absl::OkStatus();
}

const Format kTimestamps{.id = "aie_timestamps",
                         .title = "AI Engine time stamps",
                         .recognise = RecogniseTimestamps,
                         .read = ReadTimestamps};

}  // namespace fabscope::aie
