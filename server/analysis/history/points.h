// From the figures of runs to the points of a series, where the repeats of a commit are one.
#pragma once

#include <span>

#include "fabscope/v1/history.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// Empty for a run that counts.
std::string WhyLeftOut(const v1::Run& run);
// Takes away all that would leave it out.
void LetCount(v1::Run& run);

// The same for all runs of the same sources. Empty if that is unknown.
std::string_view ExactCommitOf(const v1::Run& run);

struct SeriesPoint {
  // Counts the commits, so that it is the same in every series.
  size_t place = 0;
  // Indices of the first and the last of the runs.
  size_t run = 0;
  size_t last_run = 0;
  double value = 0;
  int32_t repeats = 0;
};

std::vector<double> ValuesOf(std::span<const SeriesPoint> points);

// The commits of some runs, in the order of their first runs. A run without a commit, or of a
// changed checkout, is one by itself.
class Commits {
 public:
  explicit Commits(const std::vector<v1::Run>& runs);

  size_t size() const { return size_; }
  // For a run that is left out, the place of the next commit.
  size_t PlaceOf(size_t run) const { return places_[run]; }
  bool Counts(const RunFigure& figure) const {
    return counts_[figure.run] && figure.quality == v1::QUALITY_GOOD;
  }
  std::vector<SeriesPoint> PointsOf(const std::vector<RunFigure>& figures) const;

 private:
  std::vector<size_t> places_;
  std::vector<bool> counts_;
  size_t size_ = 0;
};

// Of one metric and subject, each with its count of usable figures. Takes the user's before the
// reported and the trace's, but none that has less than half the figures of another.
v1::Source ChooseSource(const std::map<v1::Source, size_t>& figures);

// Keeps one source for each metric and subject.
void DropOtherSources(RunHistory& history);

// Adds the series with their points.
void AddPoints(const RunHistory& history, const v1::Cohort& cohort, const v1::Policy& policy,
               v1::History& answer);

}  // namespace fabscope::history
