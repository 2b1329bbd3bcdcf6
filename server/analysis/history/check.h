// The verdict on the runs of one test.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

inline constexpr size_t kBaselineCommits = 30;

// Of usable runs, oldest first: how many of the oldest are no part of a recent baseline.
size_t RunsBeforeBaseline(const std::vector<v1::Run>& runs);

struct CheckRules {
  // With the request's budgets.
  v1::Policy policy;
  bool require_baseline = false;
  // In the whole check, whose chance of a false failure they share.
  size_t tests = 1;
};

// Why a baseline is empty.
enum class Absence : uint8_t {
  // Accepting the run starts a baseline.
  kNothingComparable,
  kFirstRun,
  // The request names something that does not exist, which no acceptance mends.
  kMistake,
};

// Where an accepted run stands to the baseline. Both are about the baseline's runs.
struct AcceptedPlace {
  // How many came before it, as far as is known.
  size_t earlier_runs = 0;
  // The indices of those that may be its merge.
  std::vector<size_t> merges;
};

struct AcceptedRun {
  // Of that one run.
  RunHistory figures;
  AcceptedPlace place;
};

struct CheckedRuns {
  // Whether a person accepted one of the candidates.
  bool IsAccepted() const;

  RunHistory candidates;
  RunHistory baseline;
  // Those whose acceptance covers the candidates, and that the baseline lacks.
  std::vector<AcceptedRun> accepted;
  Absence absence = Absence::kNothingComparable;
};

// Sets the outcome, the runs and the results, and adds notes.
void CheckTest(CheckedRuns runs, const CheckRules& rules, v1::TestCheck& test);

v1::TestCheck MissingTest(const std::string& name);

}  // namespace fabscope::history
