// Predictions against a simulator that runs the program again with the change.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "server/analysis/path/report.h"
#include "tests/support/host_model.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using enum HostStyle;

constexpr std::array kStyles = {kSerial,         kBlocking,      kQueuedInOrder, kQueued,
                                kDoubleBuffered, kSeveralQueues, kNativeSerial,  kNativePipelined};

struct Experiment {
  v1::GetWhatIfRequest request;
  HostProgram changed;
};

// Each of the four changes is made with a chance of a third, and at least one.
Experiment RandomExperiment(const HostProgram& program, std::mt19937_64& random) {
  const auto factor = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(random));
  };
  Experiment experiment{.changed = program};
  v1::GetWhatIfRequest& request = experiment.request;
  ModelKernel& kernel = experiment.changed.kernels[random() % program.kernels.size()];
  const std::string name = program.is_native() ? "*" : kernel.name;
  while (request.ByteSizeLong() == 0) {
    if (random() % 3 == 0) kernel.run_us /= (*request.mutable_speed_ups())[name] = factor(0.5, 8);
    if (random() % 3 == 0) {
      request.set_transfer_speed_up(factor(0.5, 4));
      experiment.changed.write_us /= request.transfer_speed_up();
      experiment.changed.read_us /= request.transfer_speed_up();
    }
    if (random() % 3 == 0)
      (*request.mutable_units())[name] = kernel.units += 1 + static_cast<int>(random() % 2);
    if (random() % 3 == 0) {
      request.set_overlap(true);
      experiment.changed.style = program.is_native() ? kNativeQueued : kQueued;
    }
  }
  return experiment;
}

// What the summary of a real run says of its kernels.
std::string UnitCounts(const HostProgram& program) {
  std::string rows;
  for (const ModelKernel& kernel : program.kernels)
    rows += fmt::format("KERNEL_COUNT,{},{},\n", kernel.name, kernel.units);
  return SummaryCsv("", rows);
}

class PredictionTest : public ::testing::TestWithParam<bool> {};

TEST_P(PredictionTest, NineteenInTwentyAreWithinFivePercentOfTheRerun) {
  const char* asked = std::getenv("FABSCOPE_PROGRAMS");
  const int64_t programs = asked == nullptr ? 40 : ParseInt(asked).value();
  std::mt19937_64 random(22);
  int64_t all_close = 0;
  for (const HostStyle style : kStyles) {
    int64_t close = 0;
    for (int64_t i = 0; i < programs; ++i) {
      HostProgram program = RandomHostProgram(style, random);
      program.traces_device = GetParam();
      program.declares_dependencies = random() % 4 != 0;
      HostRun measured = Simulate(program);
      measured.files["summary.csv"] = UnitCounts(program);
      const MemoryRun run(measured.files);
      const Experiment experiment = RandomExperiment(program, random);
      const v1::WhatIf answer = path::Predict(run, run.traced(), experiment.request, {}).value();
      ASSERT_NEAR(answer.measured_ms(), measured.window_ms, 1e-6);
      const double error = answer.predicted_ms() / Simulate(experiment.changed).window_ms - 1;
      close += std::abs(error) <= 0.05 ? 1 : 0;
    }
    fmt::print("style {}: {} of {} within 5 %\n", static_cast<int>(style), close, programs);
    all_close += close;
  }
  EXPECT_GE(100 * all_close, 95 * programs * std::ssize(kStyles)) << all_close;
}

TEST_P(PredictionTest, WithFewerUnitsEvenTheFirstRunsWaitForOneAnother) {
  for (const int units : {2, 4}) {
    HostProgram program{.style = kQueued,
                        .rounds = 4,
                        .kernels = {{"first", 5000, units}},
                        .traces_device = GetParam()};
    HostRun measured = Simulate(program);
    measured.files["summary.csv"] = UnitCounts(program);
    const MemoryRun run(measured.files);
    v1::GetWhatIfRequest request;
    (*request.mutable_units())["first"] = 1;
    program.kernels[0].units = 1;
    const double rerun_ms = Simulate(program).window_ms;
    EXPECT_NEAR(path::Predict(run, run.traced(), request, {}).value().predicted_ms(), rerun_ms,
                0.05 * rerun_ms);
  }
}

INSTANTIATE_TEST_SUITE_P(DeviceTrace, PredictionTest, ::testing::Bool());

}  // namespace
}  // namespace fabscope::testing
