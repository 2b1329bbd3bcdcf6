// Synthetic ELF and gmon files, for processors that have no compiler here.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <elf.h>

#include "server/analysis/functions/functions.h"

namespace fabscope::testing {

struct WrittenSymbol {
  std::string name;
  uint32_t address = 0;
  uint32_t size = 0;
  int binding = STB_GLOBAL;
  int type = STT_FUNC;
};

struct WrittenArc {
  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t count = 0;
};

// A 32-bit program with one section of code, and its profile as the Xilinx SDK writes it.
struct WrittenProgram {
  // Without symbols it is stripped.
  std::string Elf() const;
  std::string Gmon() const;

  int machine = EM_ARM;
  std::endian order = std::endian::little;
  uint32_t start = 0x100000;
  uint32_t end = 0x101000;
  // The local ones first.
  std::vector<WrittenSymbol> symbols;

  uint32_t version = 1;
  uint32_t rate = 1'000'000;
  uint32_t bin_bytes = 16;
  // By address.
  std::map<uint32_t, uint16_t> samples;
  std::vector<WrittenArc> arcs;
};

// Up to `limit` rows of the call table, by self time.
std::vector<v1::CallRow> CallRowsOf(const Profile& profile, int64_t offset = 0,
                                    size_t limit = SIZE_MAX);

// Functions f0, f1, ... of 64 bytes, each sampled, and each calling four others. A few form cycles.
WrittenProgram RandomProgram(uint32_t functions, uint64_t seed);

}  // namespace fabscope::testing
