// The server's own classes in this process, on the database of the server beside it.
#include <atomic>

#include "fabscope/v1/run.pb.h"
#include "server/service/calls/run_calls.h"
#include "server/service/calls/summary_calls.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

class GateTest : public EndToEndTest {
 protected:
  std::string DatabaseUrl() const {
    return "user=fabscope dbname=postgres port=5432 host=" + (folder() / "data/postgres").string();
  }
};

TEST_F(GateTest, CancelledWorkStopsAndChangesNothing) {
  Shell("fabscope-bench generate 100000 1 0 >t.csv; fabscope upload t.csv --project p --name r");
  const std::string before = Sql("SELECT import_id, (SELECT count(*) FROM chunks) FROM runs");
  Backend backend(DatabaseUrl(), Limits());
  std::atomic<int> checks = 0;
  const Call call{backend, Cancellation([&] { return ++checks > 3; })};
  v1::GetSummaryRequest summary;
  summary.set_run("projects/p/runs/r");
  summary.mutable_window()->set_start(0);
  EXPECT_TRUE(absl::IsCancelled(GetSummary(call, summary).status()));
  EXPECT_EQ(checks.exchange(0), 4);
  v1::ReimportRunRequest reimport;
  reimport.set_name(summary.run());
  EXPECT_TRUE(absl::IsCancelled(ReimportRun(call, reimport).status()));
  EXPECT_EQ(Sql("SELECT import_id, (SELECT count(*) FROM chunks) FROM runs"), before);
}

}  // namespace
}  // namespace fabscope::testing
