// The memory map and the call tree that the linker of an AI Engine core writes.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

absl::Status ReadCoreSize(Import& import, std::span<const size_t> files) {
  using stored::v1::CoreSize;
  static const Pattern kMemory(R"(^Section summary for memory '(\w+)')");
  static const Pattern kTotal(R"(^([\d ]+) Total\s*$)");
  static const Pattern kStack(R"(^Maximum stack size *: *(\d+))");
  static const Pattern kCore(R"((\d+)_(\d+)[^/]*$)");
  CoreSize found;
  std::string memory;
  RETURN_IF_ERROR(ForEachLine(import, files.front(), [&](std::string_view line, const Place&) {
    if (const std::string_view name = Find(line, kMemory); !name.empty()) memory = name;
    Put(found, &CoreSize::set_stack_needed, FigureIn(Find(line, kStack)));
    // There is a column for each section.
    std::optional<double> total;
    for (const std::string_view word : Split(Find(line, kTotal), ' ')) {
      if (const std::optional<double> bytes = FigureIn(word)) total = total.value_or(0) + *bytes;
    }
    if (memory == "PM") Put(found, &CoreSize::set_program, total);
    if (memory == "DM_stack") Put(found, &CoreSize::set_stack_reserved, total);
  }));
  if (found.ByteSizeLong() == 0) return LacksPart("size of the program or the stack");
  const std::string& path = import.file(files.front()).path;
  std::string column;
  std::string row;
  const bool is_named = RE2::PartialMatch(path, kCore, &column, &row);
  found.set_core(is_named ? column + "," + row : path.substr(0, path.rfind('.')));
  auto& cores = *import.profile().mutable_build()->mutable_cores();
  const auto known = std::ranges::find(cores, found.core(), &CoreSize::core);
  (known != cores.end() ? *known : *cores.Add()).MergeFrom(found);
  return absl::OkStatus();
}

}  // namespace

const Format kCoreSize{
    .id = "aie_core_size",
    .title = "map or call tree of an AI Engine core",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kCoreSize.id, head); },
    .read = ReadCoreSize};

}  // namespace fabscope::build
