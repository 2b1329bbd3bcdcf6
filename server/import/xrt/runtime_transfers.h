// Tells the transfers of XRT's own trace buffer from the program's, in a trace of the native API.
#pragma once

#include <deque>
#include <optional>
#include <string_view>

#include "present/table.h"
#include "server/import/import.h"

namespace fabscope::xrt {

// With a device trace, XRT makes a buffer and writes it while it loads the design. At exit it maps
// and reads it, and with `continuous_trace` during the run too. It does all this through the API
// that it traces.
class RuntimeTransfers {
 public:
  // `path` must outlive this.
  RuntimeTransfers(Import& import, std::string_view path);

  // Takes each call as it begins.
  void SeeStart(const Span& call);

  // Takes each span as it ends, and adds it to the trace, if not at once then by Finish().
  void Add(TrackId track, const Span& span);

  absl::Status Finish();

 private:
  struct Transfer {
    TrackId track = 0;
    Span span;
  };

  // Whether a read is one of those that drain the buffer during the run.
  bool IsDraining(const Span& read);
  // For a program that is left without reads, since it may map each buffer just before it reads.
  void DoubtTransfers();
  void AddAsOwn(const Transfer& transfer);
  // Until at most `kept` are left.
  void ReleaseHeldReads(size_t kept);

  Import& import_;
  std::string_view path_;
  bool is_continuous_;
  std::optional<TrackId> drained_track_;
  // The start of the last map that no read has followed.
  std::optional<int64_t> unread_map_;
  int64_t open_loads_ = 0;
  bool has_new_buffer_in_load_ = false;
  bool follows_map_ = false;
  size_t own_buffers_ = 0;
  // Reads that are XRT's if no call of the program comes after them.
  std::deque<Transfer> held_reads_;
  v1::Table table_;
};

}  // namespace fabscope::xrt
