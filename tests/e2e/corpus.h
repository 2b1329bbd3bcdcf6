// Tests on real runs, which are read in place from FABSCOPE_CORPUS.
#pragma once

#include <map>

#include <fmt/core.h>

#include "fabscope/v1/run.pb.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {

class CorpusTest : public EndToEndTest {
 protected:
  using Values = std::map<std::pair<std::string, std::string>, double>;

  void SetUp() override {
    const char* corpus = std::getenv("FABSCOPE_CORPUS");
    if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS does not name a folder of real runs";
    runs_ = std::filesystem::path(corpus) / "xrt";
    EndToEndTest::SetUp();
  }

  const std::filesystem::path& runs() const { return runs_; }

  v1::Run UploadRun(const std::string& name) {
    return Ask<v1::Run>(
        fmt::format("upload '{}' --project c --name {}", (runs_ / name).string(), name));
  }

  Values MetricsOf(const std::string& source) {
    Values values;
    const auto list = Ask<v1::ListMetricsResponse>("metrics c/latest " + source);
    for (const v1::Metric& metric : list.metrics())
      values[{metric.name(), metric.subject()}] = metric.value();
    return values;
  }

 private:
  std::filesystem::path runs_;
};

}  // namespace fabscope::testing
