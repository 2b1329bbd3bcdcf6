// aiesimulator's profile_funct files: the cycles of each function on one core.
#include <map>

#include <pugixml.hpp>
#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/aie/formats.h"
#include "server/import/import.h"
#include "server/import/parse/function_names.h"

namespace fabscope::aie {
namespace {

using stored::v1::CallProfile;

// The name that the report was saved under counts rows as Vitis shows them. The processor's own
// name counts from the interface tiles, and is the last resort.
std::string ProfiledTile(const FileHead& head) {
  static const RE2 kFileName(R"(profile_funct_(\d{1,4})_(\d{1,4}))", RE2::Latin1);
  static const RE2 kProcessor(R"(tile_(\d{1,4})_(\d{1,4}))", RE2::Latin1);
  const std::string start(head.start());
  int column = 0;
  int row = 0;
  if (RE2::PartialMatch(start + std::string(head.path), kFileName, &column, &row))
    return fmt::format("{},{}", column, row);
  return RE2::PartialMatch(start, kProcessor, &column, &row) ? fmt::format("{},{}", column, row - 1)
                                                             : "";
}

std::optional<Identity> RecogniseFunctionProfile(const FileHead& head) {
  const std::string_view start = head.start();
  const bool is_text = head.title.starts_with("Function profiling report");
  const bool is_xml = head.title.starts_with('<') && Contains(start, "<report_cycle_count>") &&
                      Contains(start, "<function_time>") && !Contains(start, "<instruction>");
  const std::string tile = is_text || is_xml ? ProfiledTile(head) : "";
  if (tile.empty()) return std::nullopt;
  // Only the XML says who calls whom.
  return Identity{.role = FileRole::kCompanion,
                  .stage = ReadStage::kForeign,
                  .slot = tile,
                  .part = is_xml ? 1 : 0,
                  .details = Form{.is_text = is_text}};
}

struct SimulatedFunction {
  std::string_view name;
  std::string_view symbol;
  int64_t calls = 0;
  int64_t address = 0;
  int64_t self_cycles = 0;
  int64_t total_cycles = 0;
};

void AddFunction(const SimulatedFunction& read, CallProfile& profile) {
  CallProfile::Function& function = *profile.add_functions();
  function.set_name(ToText(read.name));
  if (read.symbol != read.name) function.set_symbol(ToText(read.symbol));
  function.set_calls(read.calls);
  function.set_address(read.address);
  function.set_self_time(static_cast<double>(read.self_cycles));
  function.set_child_time(static_cast<double>(read.total_cycles) - function.self_time());
}

int64_t CountAt(pugi::xml_node node, const char* path) {
  return std::clamp<int64_t>(ParseInt(node.first_element_by_path(path).child_value()).value_or(0),
                             0, kMaxTime);
}

void AddCalls(pugi::xml_node root, CallProfile& profile) {
  std::map<std::string_view, int> by_symbol;
  int caller = 0;
  for (const pugi::xml_node function : root.children("function"))
    by_symbol.emplace(function.child_value("mangled_function_name"), caller++);
  caller = 0;
  for (const pugi::xml_node function : root.children("function")) {
    // The count, the self time and the children's time, by callee.
    std::map<int, std::tuple<int64_t, double, double>> calls;
    for (const pugi::xml_node site : function.children("callee")) {
      const auto callee = by_symbol.find(site.child_value("mangled_function_name"));
      if (callee == by_symbol.end() || CountAt(site, "calls") == 0) continue;
      auto& [count, self_time, child_time] = calls[callee->second];
      const auto self = static_cast<double>(CountAt(site, "function_time/cycle_count"));
      const auto total =
          static_cast<double>(CountAt(site, "function_and_descendants_time/cycle_count"));
      count = std::min(count + CountAt(site, "calls"), kMaxTime);
      self_time += self;
      child_time += total - self;
    }
    for (const auto& [callee, figures] : calls) {
      const auto& [count, self_time, child_time] = figures;
      CallProfile::Calls& columns = *profile.mutable_calls();
      columns.add_callers(caller);
      columns.add_callees(callee);
      columns.add_counts(count);
      columns.add_self_times(self_time);
      columns.add_child_times(child_time);
    }
    ++caller;
  }
}

absl::Status ReadXmlProfile(const std::string& text, CallProfile& profile) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
  if (!parsed) {
    return Fail(
        v1::ERROR_REASON_UNREADABLE_FILE,
        "its XML is cut short or damaged at byte {}; copy it again, or upload the .txt alone",
        parsed.offset);
  }
  const pugi::xml_node root = document.child("profile");
  profile.mutable_about()->set_simulated_cycles(CountAt(root, "total_cycle_count"));
  profile.mutable_about()->set_total_time(static_cast<double>(CountAt(root, "report_cycle_count")));
  for (const pugi::xml_node function : root.children("function")) {
    AddFunction({function.child_value("function_name"),
                 function.child_value("mangled_function_name"), CountAt(function, "calls"),
                 CountAt(function, "low_pc"), CountAt(function, "function_time/total_cycle_count"),
                 CountAt(function, "function_and_descendants_time/total_cycle_count")},
                profile);
  }
  AddCalls(root, profile);
  return absl::OkStatus();
}

absl::Status ReadTextProfile(const std::string& text, CallProfile& profile) {
  static const RE2 kCount(R"((Total|Report) cycle count\s*:\s*(\d+))", RE2::Latin1);
  // Release 2021.1 has no column for the stack's size.
  static const RE2 kNoStackColumn(R"(High PC\s+Function)", RE2::Latin1);
  const bool has_no_stack_column = RE2::PartialMatch(text, kNoStackColumn);
  const RE2 row_pattern(
      fmt::format(
          R"((\d+)\s+(\d+)(?:\s+\S+){{4}}\s+(\d+)(?:\s+\S+){{4}}\s+(\d+)\s+\d+\s+{}(.*\S)\s+(\S+))",
          has_no_stack_column ? "" : R"(\S+\s+)"),
      RE2::Latin1);
  for (const std::string_view filled : FilledLines(text, SIZE_MAX)) {
    const re2::StringPiece line(filled.data(), filled.size());
    std::string name;
    std::string symbol;
    SimulatedFunction row;
    if (int64_t count = 0; RE2::FullMatch(line, kCount, &name, &count)) {
      if (name == "Total") profile.mutable_about()->set_simulated_cycles(count);
      if (name == "Report") profile.mutable_about()->set_total_time(static_cast<double>(count));
    } else if (RE2::FullMatch(line, row_pattern, &row.calls, &row.self_cycles, &row.total_cycles,
                              &row.address, &name, &symbol)) {
      row.name = name;
      row.symbol = symbol;
      AddFunction(row, profile);
    } else if (!profile.functions().empty()) {
      // The same table follows in another order.
      profile.mutable_about()->add_notes("Upload the .xml too, to see who calls whom.");
      return absl::OkStatus();
    } else if (filled.starts_with("Function caller/callee info") &&
               profile.about().simulated_cycles() == 0) {
      return absl::OkStatus();
    }
  }
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
              "it ends before its table of functions does; copy it again");
}

absl::Status ReadFunctionProfile(Import& import, std::span<const size_t> files) {
  const InputFile& file = import.file(files.front());
  if (import.environment().target() == v1::TARGET_HARDWARE) {
    import.SetUse(files.front(), v1::FILE_USE_STALE);
    import.diagnostics().Count(kUnsupportedFile, {file.path},
                               "it is a simulator's profile, and the run was on hardware");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  CallProfile profile;
  RETURN_IF_ERROR((IsInTextForm(file) ? ReadTextProfile : ReadXmlProfile)(text, profile));
  if (profile.functions().empty() && profile.about().simulated_cycles() == 0) {
    import.diagnostics().Count(kIdleCore, {file.path}, "the core of tile {} never ran",
                               file.identity.slot);
    return absl::OkStatus();
  }
  QualifyEqualNames(profile);
  v1::FunctionProfile& about = *profile.mutable_about();
  about.set_name(file.identity.slot);
  about.set_unit(v1::TIME_UNIT_CYCLES);
  about.set_quality(v1::QUALITY_GOOD);
  about.add_notes("A stall counts for the function that waits, so waits for locks show in main.");
  import.SetTarget(v1::TARGET_AIE_SIMULATION);
  *import.profile().add_call_profiles() = std::move(profile);
  return absl::OkStatus();
}

}  // namespace

const Format kFunctionProfile{.id = "aie_function_profile",
                              .title = "simulator's function profile",
                              .recognise = RecogniseFunctionProfile,
                              .read = ReadFunctionProfile};

}  // namespace fabscope::aie
