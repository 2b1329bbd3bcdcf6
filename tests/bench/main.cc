// The parts of the benchmarks that are not the product's own programs; run.sh calls them.
#include <fstream>

#include <fmt/core.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/importer.h"
#include "server/model/chunk_codec.h"
#include "tests/support/synthetic_trace.h"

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
  fmt::print(stderr, "usage: fabscope-bench generate SPANS SEED EDIT_RATE | import FILE\n");
  return 2;
}

}  // namespace
}  // namespace fabscope::testing

int main(int argc, char** argv) { return fabscope::testing::Main({argv + 1, argv + argc}); }
