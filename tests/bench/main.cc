// The parts of the benchmarks that are not the product's own programs; the scripts here call them.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/core.h>

#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "client/cli/connection.h"
#include "fabscope/v1/run.grpc.pb.h"
#include "fabscope/v1/summary.grpc.pb.h"
#include "fabscope/v1/timeline.grpc.pb.h"
#include "server/import/importer.h"
#include "server/model/chunk_codec.h"
#include "tests/support/array_model.h"
#include "tests/support/bundle.h"
#include "tests/support/host_model.h"
#include "tests/support/npu_model.h"
#include "tests/support/synthetic_trace.h"
#include "tests/support/trace_encoder.h"
#include "tests/support/written_program.h"

namespace fabscope::testing {
namespace {

class DiskStream : public ByteStream {
 public:
  explicit DiskStream(const std::string& path) : file_(path, std::ios::binary) {}

  absl::StatusOr<std::string_view> Next() override {
    file_.read(buffer_.data(), std::ssize(buffer_));
    return std::string_view(buffer_.data(), file_.gcount());
  }

 private:
  std::ifstream file_;
  std::string buffer_ = std::string(1 << 20, '\0');
};

class DiskFile : public FileSource {
 public:
  explicit DiskFile(std::string path) : disk_path_(std::move(path)) {}

  size_t file_count() const override { return 1; }
  const std::string& Path(size_t /*file*/) const override { return path_; }
  int64_t Size(size_t /*file*/) const override {
    return std::ifstream(disk_path_, std::ios::ate).tellg();
  }
  absl::StatusOr<std::string> Head(size_t file) override {
    return std::string(*Open(file)->Next());
  }
  std::unique_ptr<ByteStream> Open(size_t /*file*/) override {
    return std::make_unique<DiskStream>(disk_path_);
  }

 private:
  std::string disk_path_;
  std::string path_ = "trace.csv";
};

struct ChunkCounter : SpanSink {
  absl::Status WriteChunk(ChunkKind /*kind*/, int32_t /*number*/,
                          const SpanColumns& chunk) override {
    spans += chunk.size();
    bytes += EncodeChunk(chunk).size();
    return absl::OkStatus();
  }

  size_t spans = 0;
  size_t bytes = 0;
};

// Prints [milliseconds, bytes as Protobuf, bytes as JSON, milliseconds of the first call] of one
// question on an open connection, so that starting a program hides none of the server's cost.
template <typename Ask>
absl::Status TimeAnswer(cli::Connection& connection, const Ask& ask) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  RETURN_IF_ERROR(connection.Call(&v1::RunService::Stub::ListProjects, {}).status());
  const Clock::time_point began = Clock::now();
  RETURN_IF_ERROR(ask().status());
  const Clock::time_point repeated = Clock::now();
  ASSIGN_OR_RETURN(const auto answer, ask());
  const Milliseconds taken = Clock::now() - repeated;
  fmt::print("[{}, {}, {}, {}]\n", taken.count(), answer.ByteSizeLong(),
             ToJson(answer, JsonLayout::kCompact).size(), Milliseconds(repeated - began).count());
  return absl::OkStatus();
}

// `words` are view or summary, then SERVER RUN START END and maybe NAME.
absl::Status TimeWindow(const std::vector<std::string>& words) {
  cli::Connection connection({.server = words[1]});
  v1::GetTimelineRequest view;
  view.set_run("projects/bench/runs/" + words[2]);
  view.set_width(2000);
  view.mutable_window()->set_start(ParseInt(words[3]).value_or(0));
  view.mutable_window()->set_end(ParseInt(words[4]).value_or(0));
  if (words.size() > 5) view.mutable_filter()->add_names(words[5]);
  if (words[0] == "view") {
    return TimeAnswer(connection, [&] {
      return connection.CallForAllPages(&v1::TimelineService::Stub::GetTimeline, view);
    });
  }
  v1::GetSummaryRequest summary;
  summary.set_run(view.run());
  *summary.mutable_window() = view.window();
  summary.set_omit_percentiles(true);
  return TimeAnswer(
      connection, [&] { return connection.Call(&v1::SummaryService::Stub::GetSummary, summary); });
}

int Main(const std::vector<std::string>& words) {
  const auto number = [&](size_t word) {
    return static_cast<int>(ParseInt(words[word]).value_or(0));
  };
  if ((words.size() == 4 || words.size() == 6) && words[0] == "generate") {
    SyntheticTrace trace{.spans = ParseInt(words[1]).value_or(0),
                         .seed = static_cast<uint64_t>(number(2)),
                         .edit_rate = ParseDouble(words[3]).value_or(0)};
    if (words.size() == 6) {
      trace.tracks = number(4);
      trace.names = number(5);
    }
    WriteSyntheticTrace(trace, stdout);
    return 0;
  }
  if (words.size() == 2 && words[0] == "import") {
    DiskFile file(words[1]);
    ChunkCounter counter;
    const absl::Status status = ImportFiles(file, counter, Limits()).status();
    fmt::print("{} spans in {} bytes {}\n", counter.spans, counter.bytes, MessageOf(status));
    return status.ok() ? 0 : 2;
  }
  if (words.size() == 5 && words[0] == "vcd") {
    ArrayModel model(ReferenceDesign(number(1), number(2)));
    WriteVcd(
        model, number(3), [](const std::string& piece) { fmt::print("{}", piece); }, number(4));
    return 0;
  }
  if (words.size() == 3 && words[0] == "host") {
    const HostRun run = Simulate({.style = HostStyle::kDoubleBuffered, .rounds = number(1)});
    for (const auto& [name, content] : run.files) std::ofstream(words[2] + "/" + name) << content;
    return 0;
  }
  if (words.size() == 3 && words[0] == "npu") {
    const NpuRun run = SimulateNpu({.outputs = number(1), .waiting_share = 0.6});
    for (const auto& [name, content] : run.files) std::ofstream(words[2] + "/" + name) << content;
    return 0;
  }
  if (words.size() == 1 && words[0] == "graph") {
    fmt::print("{}", GraphJsonOf(ReferenceDesign(0, 1)));
    return 0;
  }
  if (words.size() == 3 && words[0] == "chain") {
    const std::filesystem::path folder = words[2];
    ArrayModel model(BlockedChain(number(1)));
    std::ofstream(folder / "compiler_report.json") << GraphJsonOf(model.design());
    std::ofstream(folder / "synthetic.vcd") << VcdOf(model, 10'000);
    return 0;
  }
  if (words.size() == 2 && words[0] == "frames") {
    std::mt19937_64 random(1);
    TraceEncoder encoder;
    for (int i = 0; i < number(1); ++i) {
      const uint32_t first_slot = 1U << random() % 8;
      const uint32_t second_slot = 1U << random() % 8;
      encoder.Event(first_slot | second_slot, static_cast<int64_t>(random() % 4));
    }
    fmt::print("{}", AsBinary(encoder.Words(0, 2)));
    return 0;
  }
  if (words.size() == 3 && words[0] == "program") {
    const WrittenProgram program = RandomProgram(number(1), 1);
    std::ofstream(words[2] + "/app.elf") << program.Elf();
    std::ofstream(words[2] + "/gmon.out") << program.Gmon();
    return 0;
  }
  if (words.size() == 3 && words[0] == "unpack") {
    const std::string seed = (std::ostringstream() << std::ifstream(words[1]).rdbuf()).str();
    for (const auto& [name, content] : Unpack(seed)) {
      const std::filesystem::path path = std::filesystem::path(words[2]) / name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << content;
    }
    return 0;
  }
  if (words.size() >= 5 && (words[0] == "view" || words[0] == "summary")) {
    const absl::Status status = TimeWindow(words);
    fmt::print(stderr, "{}", MessageOf(status));
    return status.ok() ? 0 : 2;
  }
  fmt::print(
      stderr,
      "usage: fabscope-bench generate SPANS SEED EDIT_RATE [TRACKS NAMES] | import FILE\n"
      "  | view SERVER RUN START END [NAME] | summary SERVER RUN START END\n"
      "  | vcd FIFO_DEPTH ITERATIONS CYCLES DATA_SIGNALS | graph | frames COUNT | program "
      "FUNCTIONS FOLDER\n"
      "  | chain KERNELS FOLDER | host ROUNDS FOLDER | npu OUTPUTS FOLDER | unpack SEED FOLDER\n");
  return 2;
}

}  // namespace
}  // namespace fabscope::testing

int main(int argc, char** argv) { return fabscope::testing::Main({argv + 1, argv + argc}); }
