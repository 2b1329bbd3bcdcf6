#include <set>

#include <gmock/gmock.h>

#include "base/status.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kVadd = "card:design:vadd";

std::array<int64_t, 3> CountsOf(const v1::Diff& diff) {
  return {diff.matched_spans(), diff.added_spans(), diff.removed_spans()};
}

std::vector<int64_t> StartsOfKind(const std::vector<v1::SpanPair>& pairs, v1::PairKind kind) {
  std::vector<int64_t> starts;
  for (const v1::SpanPair& pair : pairs) {
    if (pair.kind() == kind)
      starts.push_back((pair.has_base() ? pair.base() : pair.candidate()).start());
  }
  return starts;
}

SpanRows RandomRows(std::mt19937_64& random) {
  SpanRows rows = {{"General", RandomSpans(random, 1 + random() % 300, 8)}};
  for (size_t queue = random() % 4; queue > 0; --queue) {
    rows[fmt::format("Queue {:#x}", random())] = RandomSpans(random, 1 + random() % 200, 3);
  }
  if (random() % 2 == 0)
    rows[kVadd] =
        RegularSpans("vadd", 2 * kMs, 90'000, 200'000, static_cast<int>(1 + random() % 50));
  return rows;
}

TEST(AlignmentTest, ARunAgainstItselfIsEmptyAndAShiftedCopyGivesTheShift) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20; ++round) {
    const SpanRows rows = RandomRows(random);
    const int64_t shift = round == 0 ? 0 : static_cast<int64_t>(random() % 112'000'000'000);
    SpanRows moved;
    for (const auto& [label, spans] : rows)
      moved[label.starts_with("Queue") ? fmt::format("Queue {:#x}", random()) : label] =
          Shifted(spans, shift);
    const MemoryRun base(TraceOf(rows));
    const v1::Diff diff = DiffOf(base, MemoryRun(TraceOf(moved))).value();
    EXPECT_THAT(CountsOf(diff), ElementsAre(base.Spans().size(), 0, 0));
    EXPECT_EQ(diff.offset_ns(), shift);
    EXPECT_FALSE(diff.has_divergence());
    EXPECT_THAT(diff.warnings(), IsEmpty());
    for (const v1::TimePoint& point : diff.time_map())
      EXPECT_EQ(point.candidate() - point.base(), shift);
    const v1::Diff itself = DiffOf(base, base).value();
    for (const v1::Finding& finding : itself.findings())
      EXPECT_EQ(finding.effect(), v1::EFFECT_UNCHANGED);
    for (const v1::Table& table : itself.tables())
      EXPECT_THAT(table.DebugString(), ::testing::Not(HasSubstr("\"changed\"")));
  }
}

TEST(AlignmentTest, SwappingMirrorsTheCountsAndEverySpanIsInOnePair) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 30; ++round) {
    const MemoryRun a(TraceOf(RandomRows(random)));
    const MemoryRun b(TraceOf(RandomRows(random)));
    const v1::Diff diff = DiffOf(a, b).value();
    const v1::Diff mirrored = DiffOf(b, a).value();
    const auto [matched, added, removed] = CountsOf(diff);
    EXPECT_THAT(CountsOf(mirrored), ElementsAre(matched, removed, added));
    EXPECT_EQ(mirrored.offset_ns(), -diff.offset_ns());
    EXPECT_EQ(matched + removed, a.Spans().size());
    EXPECT_EQ(matched + added, b.Spans().size());

    const std::vector<v1::SpanPair> pairs = PairsOf(a, b, {}, 97);
    std::set<int64_t> base_ids;
    std::set<int64_t> candidate_ids;
    for (const v1::SpanPair& pair : pairs) {
      if (pair.has_base()) base_ids.insert(pair.base().id());
      if (pair.has_candidate()) candidate_ids.insert(pair.candidate().id());
      EXPECT_EQ(pair.kind() == v1::PAIR_KIND_MATCHED,
                pair.base().name() == pair.candidate().name());
    }
    EXPECT_EQ(pairs.size(), matched + added + removed);
    EXPECT_EQ(base_ids.size(), matched + removed);
    EXPECT_EQ(candidate_ids.size(), matched + added);
    for (int i = 1; i < diff.time_map_size(); ++i) {
      EXPECT_LT(diff.time_map(i - 1).base(), diff.time_map(i).base());
      EXPECT_LT(diff.time_map(i - 1).candidate(), diff.time_map(i).candidate());
    }
  }
}

TEST(AlignmentTest, TheShiftIsExactEvenIfTheFirstSpansAreGone) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 20; ++round) {
    const NamedSpans spans = RandomSpans(random, 100, 1 + round % 4);
    const MemoryRun later(
        TraceOf({{"General", Shifted({spans.begin() + 1 + round % 3, spans.end()}, 777 * kMs)}}));
    EXPECT_EQ(DiffOf(MemoryRun(TraceOf({{"General", spans}})), later)->offset_ns(), 777 * kMs)
        << round;
  }
}

TEST(AlignmentTest, RemovalsThatLeaveAHoleAmongIdenticalSpansArePlacedRight) {
  std::mt19937_64 random(4);
  for (const double pace : {1.0, 1.0, 1.5, 0.4}) {
    // Each side's jitter adds up, so that absolute times soon say nothing.
    const auto jittered = [&](double scale) {
      const auto vary = [&](double time) {
        return static_cast<int64_t>(scale * time *
                                    (0.98 + 0.04 * static_cast<double>(random() % 1000) / 1000));
      };
      NamedSpans spans;
      for (int64_t now = kMs; spans.size() < 5000; now = spans.back().end + vary(20'000))
        spans.push_back({"vadd", now, now + vary(100'000)});
      return spans;
    };
    const NamedSpans whole = jittered(1);
    const NamedSpans other = jittered(pace);
    NamedSpans holed;
    std::vector<int64_t> removed;
    for (size_t i = 0; i < other.size(); ++i) {
      if (i > 0 && random() % 20 == 0) {
        removed.push_back(whole[i].start);
      } else {
        holed.push_back(other[i]);
      }
    }
    const MemoryRun base(TraceOf({{kVadd, whole}}));
    const MemoryRun candidate(TraceOf({{kVadd, Shifted(holed, 5000 * kMs)}}));
    EXPECT_EQ(StartsOfKind(PairsOf(base, candidate), v1::PAIR_KIND_REMOVED), removed) << pace;
    EXPECT_EQ(StartsOfKind(PairsOf(candidate, base), v1::PAIR_KIND_ADDED), removed) << pace;
  }
}

TEST(AlignmentTest, IdenticalSpansWithoutAHoleAreCalledUnplaced) {
  const auto run_of = [](int count, int64_t finish) {
    NamedSpans spans = RegularSpans("poll", kMs, kMs, kMs / 2, count);
    spans.push_back({"finish", finish * kMs, (finish + 1) * kMs});
    return TraceOf({{"General", spans}});
  };
  const MemoryRun base(run_of(20, 21));
  EXPECT_EQ(DiffOf(base, MemoryRun(run_of(17, 18)))->track_matches(0).unplaced_spans(), 3);
  EXPECT_EQ(DiffOf(base, MemoryRun(run_of(17, 21)))->track_matches(0).unplaced_spans(), 0);
}

TEST(AlignmentTest, TheTimeMapFollowsADrift) {
  NamedSpans drifting = RegularSpans("vadd", 500 * kMs, kMs, kMs / 2, 100);
  std::ranges::copy(RegularSpans("vadd", 600 * kMs, 3 * kMs, kMs / 2, 100),
                    std::back_inserter(drifting));
  const NamedSpans steady = RegularSpans("vadd", 10 * kMs, kMs, kMs / 2, 200);
  const v1::Diff diff =
      DiffOf(MemoryRun(TraceOf({{kVadd, steady}})), MemoryRun(TraceOf({{kVadd, drifting}})))
          .value();
  for (size_t i = 0; i < steady.size(); ++i) {
    const auto to =
        std::ranges::upper_bound(diff.time_map(), steady[i].start, {}, &v1::TimePoint::base);
    const auto from = to - 1;
    const double share = static_cast<double>(steady[i].start - from->base()) /
                         static_cast<double>(to->base() - from->base());
    EXPECT_NEAR(from->candidate() + share * (to->candidate() - from->candidate()),
                drifting[i].start, 1)
        << i;
  }
}

TEST(AlignmentTest, TheUserMayGiveTheOffsetOrAnAnchor) {
  const MemoryRun base(
      TraceOf({{"General", {{"go", 10, 20}, {"go", 50, 60}}}, {kVadd, {{"vadd", 100, 200}}}}));
  const MemoryRun candidate(
      TraceOf({{"General", {{"go", 11, 20}, {"go", 57, 60}}}, {kVadd, {{"vadd", 400, 500}}}}));
  EXPECT_EQ(DiffOf(base, candidate)->offset_ns(), 300);
  EXPECT_EQ(DiffOf(base, candidate, R"({"offset": -5})")->offset_ns(), -5);
  EXPECT_EQ(DiffOf(base, candidate, R"({"anchor": {"name": "go"}})")->offset_ns(), 1);
  EXPECT_EQ(DiffOf(base, candidate, R"({"anchor": {"name": "G*", "occurrence": 2}})")->offset_ns(),
            7);
  EXPECT_THAT(
      MessageOf(DiffOf(base, candidate, R"({"anchor": {"name": "go", "occurrence": 3}})").status()),
      HasSubstr("the base has 2 spans named 'go'"));
}

TEST(AlignmentTest, TheWindowMovesWithTheOffsetAndFiltersChooseOnBothSides) {
  const NamedSpans calls = RegularSpans("clFinish", kMs, kMs, 10, 100);
  const MemoryRun base(
      TraceOf({{"Queue 0xa", calls}, {kVadd, RegularSpans("vadd", kMs, kMs, 10, 100)}}));
  const MemoryRun candidate(TraceOf({{"Queue 0xb", Shifted(calls, 900 * kMs)},
                                     {kVadd, RegularSpans("vadd", 901 * kMs, kMs, 10, 15)}}));
  EXPECT_THAT(
      CountsOf(*DiffOf(base, candidate, R"({"window": {"start": 11000000, "end": 21000000}})")),
      ElementsAre(15, 0, 5));
  EXPECT_THAT(CountsOf(*DiffOf(base, candidate, R"({"filter": {"tracks": ["0xa"]}})")),
              ElementsAre(100, 0, 0));
  EXPECT_THAT(CountsOf(*DiffOf(base, candidate, R"({"filter": {"names": ["vadd"]}})")),
              ElementsAre(15, 0, 85));
}

TEST(AlignmentTest, ASpansPartnerAndThePairsInAViewCanBeLookedUp) {
  const MemoryRun base(TraceOf({{"General", {{"a", 10, 20}, {"b", 30, 40}, {"c", 50, 60}}}}));
  const MemoryRun candidate(
      TraceOf({{"General", {{"a", 110, 120}, {"c", 150, 160}, {"d", 170, 180}}}}));
  v1::ListSpanPairsRequest request;
  request.set_candidate_span(1);
  EXPECT_THAT(StartsOfKind(PairsOf(base, candidate, request), v1::PAIR_KIND_MATCHED),
              ElementsAre(50));
  request.Clear();
  request.mutable_base_view()->set_end(35);
  EXPECT_EQ(PairsOf(base, candidate, request).size(), 2);
  request.mutable_candidate_view()->set_start(175);
  request.add_kinds(v1::PAIR_KIND_ADDED);
  EXPECT_EQ(PairsOf(base, candidate, request).at(0).candidate().name(), "d");
}

TEST(TrackMatchTest, QueuesArePairedByWhatTheyDoOrMergedIfTheirNumberChanges) {
  const NamedSpans reads = RegularSpans("read", 10, 100, 20, 30);
  const NamedSpans writes = RegularSpans("write", 50, 100, 20, 30);
  const MemoryRun base(TraceOf({{"Queue 0x1", reads}, {"Queue 0x2", writes}}));
  const v1::Diff paired =
      DiffOf(base, MemoryRun(TraceOf({{"Queue 0x7", Shifted(writes, -45)}, {"Queue 0x8", reads}})))
          .value();
  EXPECT_EQ(paired.track_matches_size(), 2);
  EXPECT_THAT(CountsOf(paired), ElementsAre(60, 0, 0));
  NamedSpans both = reads;
  both.insert(both.end(), writes.begin(), writes.end());
  const v1::Diff merged = DiffOf(base, MemoryRun(TraceOf({{"Queue 0x9", both}}))).value();
  EXPECT_THAT(merged.track_matches(0).base_tracks(), ElementsAre(0, 1));
  EXPECT_THAT(CountsOf(merged), ElementsAre(60, 0, 0));
}

TEST(TrackMatchTest, AnAddedQueueLeavesTheOthersPaired) {
  const MemoryRun base(TraceOf({{"Queue 0x1", RegularSpans("read", 10, 100, 20, 300)},
                                {"Queue 0x2", RegularSpans("write", 10, 103, 20, 300)}}));
  const MemoryRun candidate(TraceOf({{"Queue 0x5", RegularSpans("write", 10, 97, 20, 300)},
                                     {"Queue 0x6", {{"poll", 5, 6}}},
                                     {"Queue 0x7", RegularSpans("read", 10, 101, 20, 300)}}));
  EXPECT_THAT(CountsOf(*DiffOf(base, candidate)), ElementsAre(600, 1, 0));
}

TEST(TrackMatchTest, DevicesAndXclbinsMayChangeAndARenamedKernelIsAssumedUntilMapped) {
  const auto run_of = [](const std::string& prefix, const std::vector<std::string>& kernels) {
    SpanRows rows;
    for (const std::string& kernel : kernels)
      rows[prefix + kernel] = RegularSpans(kernel, kMs, kMs, 100, 5);
    return TraceOf(rows);
  };
  const MemoryRun base(run_of("u50-0:old:", {"fft", "fir"}));
  const MemoryRun renamed(run_of("u50-1:new:", {"fft", "filter"}));
  const v1::Diff assumed = DiffOf(base, renamed).value();
  EXPECT_THAT(CountsOf(assumed), ElementsAre(10, 0, 0));
  EXPECT_FALSE(assumed.track_matches(0).assumed());
  EXPECT_TRUE(assumed.track_matches(1).assumed());
  EXPECT_THAT(assumed.warnings(), ElementsAre(HasSubstr("--map fir=filter confirms it")));

  const v1::Diff settled = DiffOf(base, renamed, R"({"renames": {"fir": "filter"}})").value();
  EXPECT_THAT(CountsOf(settled), ElementsAre(10, 0, 0));
  EXPECT_FALSE(settled.renamed_kernels(0).assumed());
  EXPECT_THAT(settled.warnings(), IsEmpty());
  EXPECT_THAT(CountsOf(*DiffOf(base, renamed, R"({"renames": {"fir": "fir"}})")),
              ElementsAre(5, 5, 5));
  EXPECT_THAT(MessageOf(DiffOf(base, renamed, R"({"renames": {"fir": "filtre"}})").status()),
              HasSubstr("candidate has no kernel"));

  const v1::Diff ambiguous =
      DiffOf(base, MemoryRun(run_of("u50-0:old:", {"dft", "filter"}))).value();
  EXPECT_THAT(CountsOf(ambiguous), ElementsAre(0, 10, 10));
  EXPECT_THAT(ambiguous.warnings(), ElementsAre(HasSubstr("say so with --map")));
}

}  // namespace
}  // namespace fabscope::testing
