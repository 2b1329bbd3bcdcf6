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

// Prints [milliseconds, bytes as Protobuf, bytes as JSON] of one view on an open connection, so
// that starting a program hides none of the server's cost.
absl::Status TimeView(const std::string& server, const std::string& run, int64_t start,
                      int64_t end) {
  cli::Connection connection({.server = server});
  v1::GetTimelineRequest request;
  request.set_run("projects/bench/runs/" + run);
  request.set_width(2000);
  request.mutable_window()->set_start(start);
  request.mutable_window()->set_end(end);
  const auto ask = [&] {
    return connection.CallForAllPages(&v1::TimelineService::Stub::GetTimeline, request);
  };
  RETURN_IF_ERROR(ask().status());
  const auto began = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(const v1::Timeline timeline, ask());
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - began;
  fmt::print("[{}, {}, {}]\n", taken.count(), timeline.ByteSizeLong(),
             ToJson(timeline, JsonLayout::kCompact).size());
  return absl::OkStatus();
}

int Main(const std::vector<std::string>& words) {
  if (words.size() == 4 && words[0] == "generate") {
    WriteSyntheticTrace({.spans = ParseInt(words[1]).value_or(0),
                         .seed = static_cast<uint64_t>(ParseInt(words[2]).value_or(0)),
                         .edit_rate = ParseDouble(words[3]).value_or(0)},
                        stdout);
    return 0;
  }
  if (words.size() == 2 && words[0] == "import") {
    DiskFile file(words[1]);
    ChunkCounter counter;
    const absl::Status status = ImportFiles(file, counter, Limits()).status();
    fmt::print("{} spans in {} bytes {}\n", counter.spans, counter.bytes, MessageOf(status));
    return status.ok() ? 0 : 2;
  }
  const auto number = [&](size_t word) {
    return static_cast<int>(ParseInt(words[word]).value_or(0));
  };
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
  if (words.size() == 5 && words[0] == "view") {
    const absl::Status status = TimeView(words[1], words[2], ParseInt(words[3]).value_or(0),
                                         ParseInt(words[4]).value_or(0));
    fmt::print(stderr, "{}", MessageOf(status));
    return status.ok() ? 0 : 2;
  }
  fmt::print(
      stderr,
      "usage: fabscope-bench generate SPANS SEED EDIT_RATE | import FILE | view SERVER RUN "
      "START END\n"
      "  | vcd FIFO_DEPTH ITERATIONS CYCLES DATA_SIGNALS | graph | frames COUNT | program "
      "FUNCTIONS FOLDER\n"
      "  | chain KERNELS FOLDER | host ROUNDS FOLDER | npu OUTPUTS FOLDER | unpack SEED FOLDER\n");
  return 2;
}

}  // namespace
}  // namespace fabscope::testing

int main(int argc, char** argv) { return fabscope::testing::Main({argv + 1, argv + argc}); }
