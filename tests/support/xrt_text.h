// Small synthetic files in XRT's formats.
#pragma once

#include <string>

#include "tests/support/memory_run.h"

namespace fabscope::testing {

// Nanoseconds in a millisecond, the unit of the files.
inline constexpr int64_t kMs = 1'000'000;

struct Vtf {
  std::string Text() const;

  std::string structure;
  std::string events;
  std::string dependencies;
  // The strings are: 1 clFinish, 2 clEnqueueTask, 3 vadd, 4 1:1:1, 5 vadd_1, 6 DDR[0],
  // 7 clCreateProgramWithBinary, 8 xrt::run::start, 9 xrt::run::wait, 10 xrt::bo::sync, 11 WRITE.
  std::string more_strings;
  int pid = 100;
  bool on_device = false;
};

// Rows: 1 general calls, 2 a queue's calls, 3 reads, 4 writes, 5 copies, 6 enqueues of vadd.
Vtf OpenClTrace(std::string events);
// Rows: 1 calls, 2 reads, 3 writes.
Vtf NativeTrace(std::string events);
Vtf HalTrace(std::string events);
// Rows of vadd_1: 1 executions, 3 to 5 stalls, 6 and 7 a port, 8 to 10 a stream.
Vtf DeviceTrace(std::string events);
// Row 1.
Vtf UserTrace(std::string events);

// The two lines of a span, with times in nanoseconds. They take the ids `id` and `id + 1`.
std::string Events(int64_t id, int64_t start, int64_t end, int row,
                   const std::string& type_and_extras);

// A summary of 2022.2 around these tables.
std::string SummaryCsv(const std::string& tables, const std::string& parameters = "");

// `files` holds name and type.
std::string RunSummaryJson(const Files& files, int pid = 100, int64_t epoch_ms = 1'767'225'601'000);

// A folder of deploy/samples.
std::string SamplePath(const std::string& name);

}  // namespace fabscope::testing
