#include "server/import/gprof/source_names.h"

#include <algorithm>
#include <memory>

#include <absl/container/flat_hash_map.h>
#include <elfutils/libdw.h>

#include "base/text.h"
#include "server/import/gprof/demangler.h"
#include "server/import/parse/function_names.h"

namespace fabscope::gprof {
namespace {

using StoredFunction = stored::v1::CallProfile::Function;

// A function with a cold part has several ranges, and each begins at a symbol.
int PlaceFunction(Dwarf_Die* entry, void* profile) {
  auto& functions = *static_cast<stored::v1::CallProfile*>(profile)->mutable_functions();
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
    // Arm's assembler leaves the Thumb bit in.
    const auto found =
        std::ranges::lower_bound(functions, start & ~uint64_t{1}, {}, &StoredFunction::address);
    if (found == functions.end() || found->address() > start) continue;
    const char* file = dwarf_decl_file(entry);
    int line = 0;
    if (file == nullptr || dwarf_decl_line(entry, &line) != 0) continue;
    found->set_file(ToText(file));
    found->set_line(line);
  }
  return DWARF_CB_OK;
}

// The entry of a lambda names no place, but the table of lines does.
void PlaceByLineTable(Dwarf_Die& unit, stored::v1::CallProfile& profile) {
  auto& functions = *profile.mutable_functions();
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
    for (auto function = std::ranges::lower_bound(functions, start, {}, &StoredFunction::address);
         function != functions.end() && function->address() < end; ++function) {
      if (function->line() > 0) continue;
      Dwarf_Line* entry = dwarf_getsrc_die(&unit, function->address());
      const char* file = dwarf_linesrc(entry, nullptr, nullptr);
      int line = 0;
      if (file == nullptr || dwarf_lineno(entry, &line) != 0) continue;
      function->set_file(ToText(file));
      function->set_line(line);
    }
  }
}

void AddSourceLines(const Program& program, stored::v1::CallProfile& profile) {
  // libdw would follow this link to a file on the server.
  if (program.HasSection(".gnu_debugaltlink") || program.HasSection(".zgnu_debugaltlink")) return;
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(program.elf(), DWARF_C_READ, nullptr), dwarf_end);
  if (dwarf == nullptr) return;
  size_t header_bytes = 0;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_nextcu(dwarf.get(), offset, &next, &header_bytes, nullptr, nullptr, nullptr) == 0;
       offset = next) {
    Dwarf_Die unit;
    if (dwarf_offdie(dwarf.get(), offset + header_bytes, &unit) == nullptr) continue;
    dwarf_getfuncs(&unit, PlaceFunction, &profile, 0);
    PlaceByLineTable(unit, profile);
  }
}

}  // namespace

void AddSourceNames(const Program& program, const CodeMap& code, const Limits& limits,
                    stored::v1::CallProfile& profile) {
  Demangler demangler(limits.name_bytes);
  // A name must not depend on which of its namesakes happened to run.
  absl::flat_hash_map<std::string_view, int> uses;
  for (const Symbol& symbol : code) ++uses[symbol.name];
  std::set<std::string> shared;
  for (StoredFunction& function : *profile.mutable_functions()) {
    const auto found = uses.find(std::string_view(function.name()));
    if (const std::optional<std::string> name = demangler.SourceName(function.name())) {
      function.set_symbol(function.name());
      function.set_name(ToText(*name));
    }
    if (found != uses.end() && found->second > 1) shared.insert(function.name());
  }
  AddSourceLines(program, profile);
  QualifyEqualNames(profile, shared);
}

}  // namespace fabscope::gprof
