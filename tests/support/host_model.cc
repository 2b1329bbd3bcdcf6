#include "tests/support/host_model.h"

#include <deque>
#include <functional>
#include <queue>

#include <fmt/format.h>

#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

constexpr int kWriteEngine = 0;
constexpr int kReadEngine = 1;
constexpr int kFirstKernelEngine = 2;
constexpr int kNoCommand = -1;

struct ModelCommand {
  int engine = 0;
  int64_t duration = 0;
  std::vector<int> waits_for;
  std::vector<int> awaited_by;
  int missing = 0;
  int unit = 0;
  int64_t submit = 0;
  int64_t begin = 0;
  int64_t end = 0;
  int64_t finish = -1;
};

// Work of the host, and then a call, which may give a command and may wait for one.
struct HostStep {
  int64_t work = 0;
  std::string_view function;
  int gives = kNoCommand;
  std::vector<int> waits_for;
  int64_t start = 0;
  int64_t end = 0;
};

struct Script {
  std::vector<HostStep> steps;
  std::vector<ModelCommand> commands;
};

class Jitter {
 public:
  Jitter(uint64_t seed, double share) : random_(seed), factor_(1 - share, 1 + share) {}

  int64_t Ns(double us) { return std::llround(1000 * us * factor_(random_)); }

 private:
  std::mt19937_64 random_;
  std::uniform_real_distribution<double> factor_;
};

class ScriptWriter {
 public:
  explicit ScriptWriter(const HostProgram& program)
      : program_(program), jitter_(program.seed, program.jitter) {}

  Script Write() && {
    if (program_.is_native()) {
      WriteNative();
    } else {
      WriteOpenCl();
    }
    return std::move(script_);
  }

 private:
  int Give(std::string_view function, int engine, double us, std::vector<int> after,
           double work_us = 2) {
    std::erase(after, kNoCommand);
    const int command = static_cast<int>(script_.commands.size());
    script_.commands.push_back(
        {.engine = engine, .duration = jitter_.Ns(us), .waits_for = std::move(after)});
    script_.steps.push_back({jitter_.Ns(work_us), function, command});
    return command;
  }

  void BlockOn(int command) { script_.steps.back().waits_for = {command}; }
  void Call(std::string_view function, std::vector<int> waits_for = {}) {
    script_.steps.push_back({2000, function, kNoCommand, std::move(waits_for)});
  }

  // Returns its read.
  int OpenClRound(int after) {
    const bool blocks = program_.style == HostStyle::kBlocking;
    int last = Give(blocks ? "clEnqueueWriteBuffer" : "clEnqueueMigrateMemObjects", kWriteEngine,
                    program_.write_us, {after}, program_.host_us);
    if (blocks) BlockOn(last);
    for (int kernel = 0; kernel < std::ssize(program_.kernels); ++kernel)
      last = Give("clEnqueueTask", kFirstKernelEngine + kernel, program_.kernels[kernel].run_us,
                  {last});
    last = Give(blocks ? "clEnqueueReadBuffer" : "clEnqueueMigrateMemObjects", kReadEngine,
                program_.read_us, {last});
    if (blocks) BlockOn(last);
    return last;
  }

  void WriteOpenCl() {
    using enum HostStyle;
    const HostStyle style = program_.style;
    const int queues = style == kSeveralQueues ? program_.queues : 1;
    for (int queue = 0; queue < queues; ++queue) Call("clCreateCommandQueue");
    const int64_t depth = style == kDoubleBuffered ? 2 : queues;
    const bool waits = style == kSerial || style == kDoubleBuffered || style == kSeveralQueues;
    const std::string_view wait = style == kDoubleBuffered ? "clWaitForEvents" : "clFinish";
    std::vector<int> reads;
    for (int64_t round = 0; round < program_.rounds; ++round) {
      const int earlier = round >= depth ? reads[round - depth] : kNoCommand;
      if (waits && earlier != kNoCommand) Call(wait, {earlier});
      reads.push_back(OpenClRound(style == kQueuedInOrder ? earlier : kNoCommand));
    }
    for (int64_t round = std::max<int64_t>(program_.rounds - depth, 0);
         waits && round < program_.rounds; ++round)
      Call(wait, {reads[round]});
    if (!waits) Call("clFinish", reads);
  }

  void WriteNative() {
    const int64_t ahead = program_.style == HostStyle::kNativeQueued      ? program_.rounds
                          : program_.style == HostStyle::kNativePipelined ? 1
                                                                          : 0;
    std::vector<int> runs;
    for (int64_t round = 0; round < program_.rounds + ahead; ++round) {
      if (round < program_.rounds) {
        BlockOn(Give("xrt::bo::sync", kWriteEngine, program_.write_us, {}, program_.host_us));
        runs.push_back(Give("xrt::run::start", kFirstKernelEngine, program_.kernels[0].run_us, {}));
      }
      if (round < ahead) continue;
      Call("xrt::run::wait", {runs[round - ahead]});
      BlockOn(Give("xrt::bo::sync", kReadEngine, program_.read_us, {}));
    }
  }

  const HostProgram& program_;
  Jitter jitter_;
  Script script_;
};

class Runtime {
 public:
  Runtime(const HostProgram& program, Script& script)
      : program_(program),
        script_(script),
        jitter_(program.seed + 1, program.jitter),
        engines_(kFirstKernelEngine) {
    for (const ModelKernel& kernel : program.kernels) {
      Engine& engine = engines_.emplace_back();
      for (int unit = 1; unit < kernel.units; ++unit) engine.free_units.push_back(unit);
    }
  }

  void Run() {
    After(script_.steps[0].work, [this] { StartCall(); });
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      event.happen();
    }
  }

 private:
  struct Event {
    int64_t time;
    int64_t number;
    std::function<void()> happen;

    bool operator>(const Event& other) const {
      return std::tie(time, number) > std::tie(other.time, other.number);
    }
  };

  struct Engine {
    std::deque<int> free_units = {0};
    std::deque<int> waiting;
  };

  void After(int64_t delay, std::function<void()> happen) {
    events_.push({now_ + delay, ++count_, std::move(happen)});
  }

  void StartCall() {
    HostStep& step = script_.steps[next_step_];
    step.start = now_;
    if (step.gives != kNoCommand) Enqueue(step.gives);
    awaited_ = step.waits_for;
    std::erase_if(awaited_, [&](int command) { return script_.commands[command].finish >= 0; });
    if (awaited_.empty()) After(jitter_.Ns(program_.call_us), [this] { EndCall(); });
  }

  void EndCall() {
    script_.steps[next_step_].end = now_;
    if (++next_step_ < script_.steps.size())
      After(script_.steps[next_step_].work, [this] { StartCall(); });
  }

  bool IsSync(int index) const {
    return program_.is_native() && script_.commands[index].engine < kFirstKernelEngine;
  }

  void Enqueue(int index) {
    ModelCommand& command = script_.commands[index];
    for (const int other : command.waits_for) {
      if (script_.commands[other].finish >= 0) continue;
      ++command.missing;
      script_.commands[other].awaited_by.push_back(index);
    }
    if (command.missing == 0) Release(index);
  }

  // The runtime hands it over, and a kernel's then reaches the device's scheduler.
  void Release(int index) {
    After(IsSync(index) ? 100 : jitter_.Ns(program_.launch_us / 2), [this, index] {
      script_.commands[index].submit = now_;
      const int engine = script_.commands[index].engine;
      After(engine < kFirstKernelEngine ? 0 : jitter_.Ns(program_.launch_us / 2),
            [this, index, engine] {
              engines_[engine].waiting.push_back(index);
              Serve(engines_[engine]);
            });
    });
  }

  void Serve(Engine& engine) {
    if (engine.waiting.empty() || engine.free_units.empty()) return;
    const int index = engine.waiting.front();
    engine.waiting.pop_front();
    ModelCommand& command = script_.commands[index];
    command.unit = engine.free_units.front();
    engine.free_units.pop_front();
    command.begin = now_;
    After(command.duration, [this, index] { EndWork(index); });
  }

  void EndWork(int index) {
    ModelCommand& command = script_.commands[index];
    command.end = now_;
    After(3000, [this, engine = command.engine, unit = command.unit] {
      engines_[engine].free_units.push_back(unit);
      Serve(engines_[engine]);
    });
    After(command.engine < kFirstKernelEngine ? 0 : jitter_.Ns(program_.wake_us),
          [this, index] { Finish(index); });
  }

  void Finish(int index) {
    script_.commands[index].finish = now_;
    for (const int other : script_.commands[index].awaited_by) {
      if (--script_.commands[other].missing == 0) Release(other);
    }
    if (awaited_.empty()) return;
    while (!awaited_.empty() && script_.commands[awaited_.back()].finish >= 0) awaited_.pop_back();
    if (awaited_.empty())
      After(IsSync(index) ? 100 : jitter_.Ns(program_.wake_us), [this] { EndCall(); });
  }

  const HostProgram& program_;
  Script& script_;
  Jitter jitter_;
  std::vector<Engine> engines_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  int64_t now_ = 100 * kMs;
  int64_t count_ = 0;
  size_t next_step_ = 0;
  std::vector<int> awaited_;
};

// Collects spans, and writes their events in the order of time, numbered as they come.
class EventList {
 public:
  // Returns the span's number.
  size_t Add(int64_t start, int64_t end, int row, std::string type_and_extras) {
    edges_.emplace_back(start, 2 * spans_.size());
    edges_.emplace_back(end, 2 * spans_.size() + 1);
    spans_.emplace_back(row, std::move(type_and_extras));
    return spans_.size() - 1;
  }

  std::string Write() {
    std::ranges::sort(edges_);
    ids_.resize(edges_.size());
    std::string text;
    int64_t id = 0;
    for (const auto& [time, edge] : edges_) {
      ids_[edge] = ++id;
      const auto& [row, type_and_extras] = spans_[edge / 2];
      text += fmt::format("{},{},{}.{:06},{},{}\n", id, edge % 2 == 0 ? 0 : ids_[edge - 1],
                          time / kMs, time % kMs, row, type_and_extras);
    }
    return text;
  }

  int64_t StartId(size_t span) const { return ids_[2 * span]; }
  int64_t EndId(size_t span) const { return ids_[2 * span + 1]; }

 private:
  std::vector<std::pair<int, std::string>> spans_;
  std::vector<std::pair<int64_t, size_t>> edges_;
  std::vector<int64_t> ids_;
};

constexpr int kFirstFunctionString = 100;
constexpr int kFirstKernelString = 200;
constexpr int kFirstEnqueueRow = 10;

std::string HostTrace(const HostProgram& program, const Script& script) {
  Vtf trace = program.is_native() ? NativeTrace("") : OpenClTrace("");
  for (int kernel = 0; kernel < std::ssize(program.kernels) && !program.is_native(); ++kernel) {
    const std::string& name = program.kernels[kernel].name;
    trace.structure.insert(
        trace.structure.find("Group_End,Kernel Enqueues"),
        fmt::format("Dynamic_Row_Summary,{},card:design:{},\n", kFirstEnqueueRow + kernel, name));
    trace.more_strings += fmt::format("{},{}\n", kFirstKernelString + kernel, name);
  }
  EventList events;
  for (const ModelCommand& command : script.commands) {
    const int kernel = command.engine - kFirstKernelEngine;
    const bool is_read = command.engine == kReadEngine;
    if (program.is_native()) {
      if (kernel < 0) events.Add(command.begin, command.end, is_read ? 2 : 3, "API_CALL,11");
    } else if (kernel < 0) {
      events.Add(command.begin, command.end, is_read ? 3 : 4,
                 is_read ? "READ_BUFFER,4096,0x0,6,0x1" : "WRITE_BUFFER,4096,0x0,6,0x1");
    } else {
      events.Add(command.submit, command.finish, kFirstEnqueueRow + kernel,
                 fmt::format("KERNEL_ENQUEUE,{},4,1,0", kFirstKernelString + kernel));
    }
  }
  std::map<std::string_view, size_t> strings;
  for (const HostStep& step : script.steps) {
    const auto [entry, is_new] =
        strings.emplace(step.function, kFirstFunctionString + strings.size());
    if (is_new) trace.more_strings += fmt::format("{},{}\n", entry->second, step.function);
    events.Add(
        step.start, step.end, 1,
        fmt::format("{},{}", program.is_native() ? "API_CALL" : "OPENCL_API_CALL", entry->second));
  }
  trace.events = events.Write();
  for (size_t i = 0; i < script.commands.size() && program.declares_dependencies; ++i) {
    for (const int other : script.commands[i].waits_for)
      trace.dependencies += fmt::format("{},{}\n", events.EndId(other), events.StartId(i));
  }
  return trace.Text();
}

// As on a real card, its clock is some milliseconds off.
std::string TraceOfUnits(const HostProgram& program, const Script& script) {
  constexpr int64_t kOffset = -3'500'000;
  constexpr int kRowsPerKernel = 100;
  Vtf trace{.structure = "Group_Start,card\nGroup_Start,design\n", .on_device = true};
  for (int kernel = 0; kernel < std::ssize(program.kernels); ++kernel) {
    for (int unit = 1; unit <= program.kernels[kernel].units; ++unit) {
      trace.structure += fmt::format(
          "Group_Start,Compute Unit {0}_{1},Activity in accelerator {0}:{0}_{1}\n"
          "Dynamic_Row_Summary,{2},Executions,\nGroup_End,{0}_{1}\n",
          program.kernels[kernel].name, unit, kRowsPerKernel * kernel + unit);
    }
  }
  trace.structure += "Group_End,design\nGroup_End,card\n";
  EventList events;
  for (const ModelCommand& command : script.commands) {
    const int kernel = command.engine - kFirstKernelEngine;
    if (kernel >= 0)
      events.Add(command.begin + kOffset, command.end + kOffset,
                 kRowsPerKernel * kernel + command.unit + 1, "KERNEL,3,5");
  }
  trace.events = events.Write();
  return trace.Text();
}

}  // namespace

HostRun Simulate(const HostProgram& program) {
  Script script = ScriptWriter(program).Write();
  Runtime(program, script).Run();
  const int64_t start = std::ranges::min_element(script.commands, {}, &ModelCommand::begin)->begin;
  const int64_t end = std::ranges::max_element(script.commands, {}, &ModelCommand::end)->end;
  HostRun run{.window_ms = static_cast<double>(end - start) / kMs};
  run.files[program.is_native() ? "native_trace.csv" : "opencl_trace.csv"] =
      HostTrace(program, script);
  if (program.traces_device) run.files["device_trace_0.csv"] = TraceOfUnits(program, script);
  return run;
}

HostProgram RandomHostProgram(HostStyle style, std::mt19937_64& random) {
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(random));
  };
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  HostProgram program{.style = style,
                      .rounds = 20 + up_to(40),
                      .kernels = {{"first", between(500, 5000), up_to(3)}},
                      .queues = 1 + up_to(3),
                      .host_us = between(20, 3000),
                      .write_us = between(50, 3000),
                      .read_us = between(50, 3000),
                      .call_us = between(3, 15),
                      .launch_us = between(10, 50),
                      .wake_us = between(8, 30),
                      .jitter = between(0.01, 0.15),
                      .seed = random()};
  if (!program.is_native() && up_to(3) == 1)
    program.kernels.push_back({"second", between(500, 5000), up_to(2)});
  return program;
}

}  // namespace fabscope::testing
