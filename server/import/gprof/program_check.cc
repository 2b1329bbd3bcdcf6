#include "server/import/gprof/program_check.h"

#include <algorithm>
#include <cmath>

#include <elf.h>
#include <fmt/core.h>

namespace fabscope::gprof {
namespace {

// A function calls the profiler right after its prologue, which is never longer than this.
constexpr uint64_t kMaxPrologueBytes = 256;
constexpr uint64_t kSdkBinBytes = 16;

uint64_t Distance(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

// The range ends with the code, to within a bin: at `etext` in glibc, and with a section in the
// SDK.
std::string WhyRangeDiffers(const Gmon& gmon, const Program& program,
                            const std::vector<Symbol>& symbols) {
  if (gmon.histograms.empty()) return "";
  const AddressRange range{gmon.histograms.front().range.start, gmon.histograms.back().range.end};
  std::vector<AddressRange> code = program.CodeSections();
  AddressRange whole{UINT64_MAX, 0};
  for (const AddressRange& section : code)
    whole = {std::min(whole.start, section.start), std::max(whole.end, section.end)};
  uint64_t image_start = whole.start;
  for (const AddressRange& segment : program.Segments(/*only_code=*/false))
    image_start = std::min(image_start, segment.start);
  for (const Symbol& symbol : symbols) {
    if (symbol.name == "etext" || symbol.name == "_etext") code.push_back({0, symbol.address});
  }
  const bool of_glibc = range.start == image_start && image_start < whole.start;
  const uint64_t slack = std::max<uint64_t>(std::llround(gmon.histograms.back().bin_bytes()),
                                            of_glibc ? 4 : kSdkBinBytes);
  const bool ends_with_code = std::ranges::any_of(
      code, [&](const AddressRange& section) { return Distance(section.end, range.end) < slack; });
  if (ends_with_code && range.start + slack > image_start) return "";
  return fmt::format("the profile covers {:#x} to {:#x}, and the ELF's code {:#x} to {:#x}",
                     range.start, range.end, whole.start, whole.end);
}

// This catches a build of the same size, in which functions have moved.
std::string WhyCallsDiffer(const Gmon& gmon, const CodeMap& code) {
  std::vector<uint64_t> entries;
  entries.reserve(gmon.arcs.size());
  for (const Arc& arc : gmon.arcs) entries.push_back(arc.to);
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  // Libraries that were built with -pg leave calls of addresses outside the program.
  if (!gmon.histograms.empty()) {
    std::erase_if(entries, [&](uint64_t entry) {
      return entry < gmon.histograms.front().range.start ||
             entry >= gmon.histograms.back().range.end + kSdkBinBytes;
    });
  }
  size_t strays = 0;
  bool entered_twice = false;
  std::optional<size_t> previous;
  for (const uint64_t entry : entries) {
    const std::optional<size_t> callee = FindSymbol(code, entry);
    if (!callee || callee == previous || entry - code[*callee].address > kMaxPrologueBytes)
      ++strays;
    entered_twice |= callee && callee == previous && code[*callee].type == STT_FUNC;
    previous = callee;
  }
  // A library may lack some local symbols, but no function calls the profiler from two places.
  if (!entered_twice && strays <= entries.size() / 20) return "";
  return fmt::format(
      "{} of the {} functions that the profile calls do not begin there in the ELF, as after a "
      "rebuild or `strip -x`",
      strays, entries.size());
}

}  // namespace

std::string WhyNotOfProgram(const Gmon& gmon, const Program& program,
                            const std::vector<Symbol>& symbols, const CodeMap& code) {
  const std::string range = WhyRangeDiffers(gmon, program, symbols);
  return range.empty() ? WhyCallsDiffer(gmon, code) : range;
}

}  // namespace fabscope::gprof
