// The tagged gmon format, as glibc and the Xilinx debuggers write it.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "server/import/format.h"
#include "server/import/parse/address_range.h"

namespace fabscope::gprof {

// The file does not declare these; they are the program's.
struct Layout {
  // "32-bit little-endian".
  std::string Text() const;

  size_t address_bytes = 8;
  std::endian order = std::endian::little;
};

struct Histogram {
  double bin_bytes() const {
    return static_cast<double>(range.end - range.start) / static_cast<double>(bins.size());
  }

  AddressRange range;
  int64_t rate = 0;
  // Samples. Never empty.
  std::vector<int64_t> bins;
};

// The calls from one place.
struct Arc {
  // In the caller, and a little way into the callee.
  uint64_t from = 0;
  uint64_t to = 0;
  int64_t count = 0;
};

struct Gmon {
  // Adds the samples and calls of `other`. Other rates or overlapping ranges are an error.
  absl::Status Add(Gmon other);

  // By address, and apart from one another.
  std::vector<Histogram> histograms;
  std::vector<Arc> arcs;
  // The most samples in any bin of any one file, where a bin has 16 bits.
  int64_t fullest_bin = 0;
};

// Every error is an UNREADABLE_FILE, and says if another layout would fit.
absl::StatusOr<Gmon> ParseGmon(std::string_view bytes, Layout layout);

// What the first histogram may cover, as the start of a file leaves the layout open.
std::vector<AddressRange> PossibleRanges(std::string_view head);

}  // namespace fabscope::gprof
