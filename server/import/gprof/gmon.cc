#include "server/import/gprof/gmon.h"

#include <algorithm>
#include <array>

#include "base/byte_reader.h"
#include "base/status.h"
#include "base/text.h"
#include "present/figures.h"

namespace fabscope::gprof {
namespace {

enum Tag : uint8_t { kHistogramTag, kArcTag, kBasicBlockTag };

constexpr size_t kHeaderBytes = 20;
constexpr size_t kMaxHistograms = 1000;
constexpr std::array<Layout, 4> kLayouts = {{{4, std::endian::little},
                                             {8, std::endian::little},
                                             {4, std::endian::big},
                                             {8, std::endian::big}}};

template <typename... Args>
absl::Status Unreadable(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE, format, std::forward<Args>(args)...);
}

absl::Status AddHistogram(Histogram added, std::vector<Histogram>& histograms) {
  for (Histogram& known : histograms) {
    if (known.rate != added.rate) {
      return Unreadable(
          "the sample rates differ ({} and {} Hz), so the samples cannot be added up; upload each "
          "rate as a run of its own",
          Grouped(known.rate), Grouped(added.rate));
    }
    if (known.range.end <= added.range.start || added.range.end <= known.range.start) continue;
    if (known.range != added.range || known.bins.size() != added.bins.size()) {
      return Unreadable(
          "the profiles are of different builds or bin sizes ({:#x} to {:#x} in {} bins, and {:#x} "
          "to {:#x} in {}); upload each as a run of its own",
          known.range.start, known.range.end, known.bins.size(), added.range.start, added.range.end,
          added.bins.size());
    }
    std::ranges::transform(known.bins, added.bins, known.bins.begin(), std::plus());
    return absl::OkStatus();
  }
  if (histograms.size() == kMaxHistograms)
    return Unreadable(
        "it has more than {} histograms; upload the profile of each program by itself",
        kMaxHistograms);
  const auto place = std::ranges::upper_bound(histograms, added.range, {}, &Histogram::range);
  histograms.insert(place, std::move(added));
  return absl::OkStatus();
}

absl::Status ReadHistogram(ByteReader& in, Layout layout, Gmon& gmon) {
  Histogram histogram{.range = {in.Number(layout.address_bytes), in.Number(layout.address_bytes)}};
  const uint64_t count = in.Number(4);
  histogram.rate = static_cast<int64_t>(in.Number(4));
  const std::string_view unit = in.Text(15);
  in.Bytes(1);
  ByteReader bins(in.Bytes(2 * count), layout.order);
  if (in.overran() || count == 0) return absl::OkStatus();
  if (histogram.range.start >= histogram.range.end ||
      histogram.range.end - histogram.range.start < count)
    return Unreadable(
        "its histogram has more bins than addresses, so it is damaged; copy it again");
  if (!EqualsIgnoringCase(Trim(unit), "seconds"))
    return Unreadable("its histogram counts '{}', not seconds; upload a profile of time",
                      Excerpt(unit));
  if (histogram.rate == 0)
    return Unreadable("its sample rate is 0; set the profiler's frequency and run again");
  histogram.bins.resize(count);
  for (int64_t& bin : histogram.bins) bin = static_cast<int64_t>(bins.Number(2));
  gmon.fullest_bin = std::max(gmon.fullest_bin, std::ranges::max(histogram.bins));
  return AddHistogram(std::move(histogram), gmon.histograms);
}

absl::StatusOr<Gmon> ParseInLayout(std::string_view bytes, Layout layout) {
  ByteReader in(bytes, layout.order);
  in.Bytes(4);
  // XSDB writes version 0, and the 1 among the spare bytes.
  if (const uint64_t version = in.Number(4); version > 1)
    return Unreadable(
        "its version is {}, and only 0 and 1 are known; copy it again, in case it is damaged",
        version);
  in.Bytes(kHeaderBytes - 8);
  Gmon gmon;
  while (in.left() > 0) {
    const size_t offset = bytes.size() - in.left();
    const uint64_t tag = in.Number(1);
    if (tag == kHistogramTag) {
      RETURN_IF_ERROR(ReadHistogram(in, layout, gmon));
    } else if (tag == kArcTag) {
      gmon.arcs.push_back({in.Number(layout.address_bytes), in.Number(layout.address_bytes),
                           static_cast<int64_t>(in.Number(4))});
    } else if (tag == kBasicBlockTag) {
      in.Bytes(in.Number(4) * 2 * layout.address_bytes);
    } else {
      return Unreadable(
          "it is damaged: the record at byte {} has the unknown tag {}; copy it again", offset,
          tag);
    }
  }
  if (in.overran())
    return Unreadable("it ends in the middle of a record; copy it again once the run has exited");
  if (gmon.histograms.empty() && gmon.arcs.empty())
    return Unreadable(
        "it holds neither samples nor calls; compile and link with -pg, and run again");
  return gmon;
}

}  // namespace

std::string Layout::Text() const {
  return fmt::format("{}-bit {}-endian", 8 * address_bytes,
                     order == std::endian::big ? "big" : "little");
}

absl::Status Gmon::Add(Gmon other) {
  for (Histogram& histogram : other.histograms)
    RETURN_IF_ERROR(AddHistogram(std::move(histogram), histograms));
  arcs.insert(arcs.end(), other.arcs.begin(), other.arcs.end());
  fullest_bin = std::max(fullest_bin, other.fullest_bin);
  return absl::OkStatus();
}

absl::StatusOr<Gmon> ParseGmon(std::string_view bytes, Layout layout) {
  absl::StatusOr<Gmon> gmon = ParseInLayout(bytes, layout);
  if (gmon.ok()) return gmon;
  for (const Layout other : kLayouts) {
    if (!ParseInLayout(bytes, other).ok()) continue;
    return Unreadable(
        "it is the profile of a {} program, and the ELF is {}; upload the ELF that ran",
        other.Text(), layout.Text());
  }
  return gmon;
}

std::vector<AddressRange> PossibleRanges(std::string_view head) {
  std::vector<AddressRange> ranges;
  for (const Layout layout : kLayouts) {
    ByteReader in(head, layout.order);
    in.Bytes(kHeaderBytes);
    if (in.Number(1) != kHistogramTag) continue;
    const AddressRange range{in.Number(layout.address_bytes), in.Number(layout.address_bytes)};
    in.Bytes(8);
    if (in.Text(15) == "seconds" && range.start < range.end) ranges.push_back(range);
  }
  return ranges;
}

}  // namespace fabscope::gprof
