#include "server/analysis/history/shifts.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <google/protobuf/struct.pb.h>

#include "base/json.h"
#include "server/analysis/history/drifts.h"
#include "tests/support/synthetic_series.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Of the steps, and of the points from which drifts set out.
std::vector<int> PlacesOf(const std::vector<double>& values) {
  std::vector<int> places;
  const history::Moves moves = history::FindMoves(values);
  places.reserve(moves.shifts.size() + moves.drifts.size());
  for (const history::LevelShift& shift : moves.shifts)
    places.push_back(static_cast<int>(shift.index));
  for (const history::Drift& drift : moves.drifts) places.push_back(static_cast<int>(drift.start));
  std::ranges::sort(places);
  return places;
}

// Each is so many values of one level.
std::vector<double> Levels(const std::vector<std::pair<size_t, double>>& levels) {
  std::vector<double> values;
  for (const auto& [count, level] : levels) values.insert(values.end(), count, level);
  return values;
}

// Of 1,000 series of 200 runs, the percentage in which just these steps are found, each within 2
// runs. A step is at a run, by so many standard deviations.
double PercentFound(NoiseShape shape, const std::map<int, double>& steps) {
  constexpr int kSeries = 1000;
  int found = 0;
  for (int seed = 0; seed < kSeries; ++seed) {
    const double noise = 0.01 * (1 + seed % 3);
    NoisyMeter meter(10'000 + seed, noise, shape);
    std::vector<double> values;
    double level = 40;
    for (int run = 0; run < 200; ++run) {
      if (const auto step = steps.find(run); step != steps.end())
        level *= std::pow(1 + std::abs(step->second) * noise, step->second > 0 ? 1 : -1);
      values.push_back(meter.Measure(level, 0.02));
    }
    found += static_cast<int>(std::ranges::equal(
        PlacesOf(values), steps,
        [](int place, const auto& step) { return std::abs(place - step.first) <= 2; }));
  }
  return 100.0 * found / kSeries;
}

TEST(ShiftsTest, SteadySeriesStayQuietAndStepsAreFoundOnce) {
  for (const NoiseShape shape :
       {NoiseShape::kNormal, NoiseShape::kGamma, NoiseShape::kExponential}) {
    const double quiet = PercentFound(shape, {});
    const double late = PercentFound(shape, {{190, 3}});
    const double reverted = PercentFound(shape, {{100, 5}, {110, -5}});
    const double after_great = PercentFound(shape, {{70, 20}, {140, 3}});
    fmt::print("skewness {}: false {:.1f} %, late {} %, reverted {} %, after a great step {} %\n",
               static_cast<int>(shape), 100 - quiet, late, reverted, after_great);
    EXPECT_GE(quiet, 98);
    EXPECT_GE(std::min({late, reverted, after_great}), 95);
  }
}

TEST(ShiftsTest, AMetricThatNeverVariedHasAShiftOnlyIfItStaysMoved) {
  for (const double unit : {1e-300, 1.0, -7.0, 1e300}) {
    EXPECT_THAT(PlacesOf(Levels({{50, unit}})), IsEmpty());
    EXPECT_THAT(PlacesOf(Levels({{25, unit}, {1, 2 * unit}, {25, unit}})), IsEmpty());
    EXPECT_THAT(PlacesOf(Levels({{25, unit}, {1, 2 * unit}})), IsEmpty());
    EXPECT_THAT(PlacesOf(Levels({{25, unit}, {25, 1.00001 * unit}})), IsEmpty());
    for (const size_t after : {2, 3, 4, 5, 25})
      EXPECT_THAT(PlacesOf(Levels({{25, unit}, {after, 1.01 * unit}})), ElementsAre(25)) << after;
  }
  EXPECT_THAT(PlacesOf(Levels({{30, 0}})), IsEmpty());
  EXPECT_THAT(PlacesOf(Levels({{10, 0}, {10, 3}, {10, 0}})), ElementsAre(10, 20));
  EXPECT_THAT(PlacesOf({}), IsEmpty());
}

TEST(ShiftsTest, AStepInTheFirstWeekStaysAChange) {
  std::vector<double> nights = {10.0, 10.1, 9.95, 15.0, 15.1};
  for (const double night : {14.9, 15.05, 15.0, 14.95, 15.1, 15.0, 14.9}) {
    nights.push_back(night);
    EXPECT_EQ(PlacesOf(nights).size(), 1) << nights.size();
  }
  EXPECT_THAT(PlacesOf(nights), ElementsAre(3));
  for (const size_t before : {2, 3, 4, 5})
    EXPECT_THAT(PlacesOf(Levels({{before, 1}, {25, 1.3}})), ElementsAre(before));
  EXPECT_THAT(PlacesOf(Levels({{1, 1}, {25, 1.3}})), IsEmpty());
}

TEST(ShiftsTest, AnOutlierJustBeforeAStepDoesNotMoveIt) {
  EXPECT_THAT(
      PlacesOf({40.2, 39.8, 40.5, 39.9, 40.1, 52.0, 39.7, 40.3, 46.1, 45.8, 46.4, 45.9, 46.2}),
      ElementsAre(8));
}

TEST(ShiftsTest, ACoarseFigureThatFlickersHasNoShift) {
  for (int seed = 0; seed < 100; ++seed) {
    NoisyMeter meter(seed, 0);
    std::vector<double> values(200);
    for (double& value : values) value = meter.Uniform(0, 1) < 0.25 ? 31 : 30;
    EXPECT_THAT(PlacesOf(values), IsEmpty()) << seed;
  }
}

google::protobuf::Struct JsonIn(const std::filesystem::path& path) {
  google::protobuf::Struct json;
  EXPECT_EQ(FromJson((std::ostringstream() << std::ifstream(path).rdbuf()).str(), json),
            absl::OkStatus());
  return json;
}

double Matches(const std::set<int>& marks, std::set<int> detections) {
  const size_t all = detections.size();
  for (const int mark : marks) {
    const auto nearest =
        std::ranges::min_element(detections, {}, [&](int place) { return std::abs(place - mark); });
    if (nearest != detections.end() && std::abs(*nearest - mark) <= 5) detections.erase(nearest);
  }
  return static_cast<double>(all - detections.size());
}

// Precision, recall and F1, as van den Burg and Williams score them.
std::array<double, 3> Score(std::vector<std::set<int>> annotators, std::set<int> detections) {
  detections.insert(0);
  std::set<int> any;
  double recall = 0;
  for (std::set<int>& marks : annotators) {
    marks.insert(0);
    any.insert(marks.begin(), marks.end());
    recall += Matches(marks, detections) / static_cast<double>(marks.size() * annotators.size());
  }
  const double precision = Matches(any, detections) / static_cast<double>(detections.size());
  return {precision, recall, 2 * precision * recall / (precision + recall)};
}

TEST(ShiftsTest, AgreesWithPeopleOnTheTuringChangePointDataset) {
  EXPECT_NEAR(Score({{}, {10}, {50}}, {10})[2], 0.909, 0.001);
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS does not name the corpus";
  const std::filesystem::path folder = std::filesystem::path(corpus) / "history";
  const google::protobuf::Struct annotations = JsonIn(folder / "annotations.json");
  std::array<double, 3> ours{};
  std::array<double, 3> silent{};
  for (const auto& file : std::filesystem::directory_iterator(folder / "series")) {
    const google::protobuf::Struct json = JsonIn(file.path());
    const auto& raw = json.fields()
                          .at("series")
                          .list_value()
                          .values(0)
                          .struct_value()
                          .fields()
                          .at("raw")
                          .list_value();
    std::vector<double> values;
    std::vector<int> indices;
    for (int i = 0; i < raw.values_size(); ++i) {
      if (!raw.values(i).has_number_value()) continue;
      values.push_back(raw.values(i).number_value());
      indices.push_back(i);
    }
    std::set<int> detections;
    for (const int place : PlacesOf(values)) detections.insert(indices[place]);
    std::vector<std::set<int>> annotators;
    for (const auto& [id, marks] :
         annotations.fields().at(file.path().stem()).struct_value().fields()) {
      annotators.emplace_back();
      for (const auto& mark : marks.list_value().values())
        annotators.back().insert(static_cast<int>(mark.number_value()));
    }
    for (size_t i = 0; i < ours.size(); ++i) {
      ours[i] += Score(annotators, detections)[i] / 18;
      silent[i] += Score(annotators, {})[i] / 18;
    }
  }
  fmt::print("precision {:.3f}, recall {:.3f}, F1 {:.3f}\n", ours[0], ours[1], ours[2]);
  fmt::print("reporting nothing: {:.3f}, {:.3f}, {:.3f}\n", silent[0], silent[1], silent[2]);
  EXPECT_NEAR(silent[2], 0.667, 0.001);
  EXPECT_GE(ours[2], 0.787);
}

}  // namespace
}  // namespace fabscope::testing
