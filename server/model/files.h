// The uploaded files of a run, as importers read them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fabscope {
namespace columns {
struct LineTable;
}

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // The next stretch of the file, valid until the next call. Empty at the end.
  virtual absl::StatusOr<std::string_view> Next() = 0;

  // That stretch as a table, valid for as long. Null unless it was kept in columns.
  virtual const columns::LineTable* table() const { return nullptr; }
};

class FileSource {
 public:
  virtual ~FileSource() = default;

  virtual size_t file_count() const = 0;
  virtual const std::string& Path(size_t file) const = 0;
  virtual int64_t Size(size_t file) const = 0;

  // The first megabyte or more of the file, without the cost of a stream.
  virtual absl::StatusOr<std::string> Head(size_t file) = 0;

  // The source must outlive the stream.
  virtual std::unique_ptr<ByteStream> Open(size_t file) = 0;
};

}  // namespace fabscope
