// Vivado's utilisation reports: flat, by die, by instance and by kernel.
#include <algorithm>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/choice.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

constexpr int kMaxParts = 5000;
constexpr int kMaxDies = 16;
// An instance with less than this share of every resource of the design is left out.
constexpr double kLeastInstanceShare = 0.002;

// Null for the many other rows. A star marks a footnote.
const ResourceKind* ResourceOfSite(std::string_view site) {
  static const std::map<std::string_view, std::string_view> kIds = {
      {"Slice LUTs", "lut"},    {"CLB LUTs", "lut"},  {"Slice Registers", "reg"},
      {"CLB Registers", "reg"}, {"Registers", "reg"}, {"Block RAM Tile", "bram"},
      {"URAM", "uram"},         {"DSPs", "dsp"},      {"DSP Slices", "dsp"}};
  ConsumeSuffix(site, "*");
  const auto found = kIds.find(site);
  if (found == kIds.end()) return nullptr;
  return &*std::ranges::find(kResourceKinds, found->second, &ResourceKind::id);
}

// Names recur in later tables.
void PutFirst(const ResourceKind& kind, std::optional<double> figure, v1::Resources& resources) {
  if (!kind.Of(resources)) Put(resources, kind.set, figure);
}

class UtilisationReader {
 public:
  void Take(const ReportRow& row) {
    const std::string& first = row.headings.front();
    if (first == "site type") TakeSite(row);
    if (first == "instance" && row.Cell("total luts")) TakeInstance(row);
    if (first == "name" && row.Cell("lut")) TakeKernel(row);
  }

  Utilisation flat;
  Utilisation dies;
  Utilisation instances;
  Utilisation kernels;

 private:
  void TakeSite(const ReportRow& row) {
    const ResourceKind* kind = ResourceOfSite(row.Name());
    if (kind == nullptr) return;
    if (row.Cell("used")) {
      PutFirst(*kind, row.Figure("used"), *flat.mutable_used());
      return PutFirst(*kind, row.Figure("available"), *flat.mutable_available());
    }
    for (int die = 0; die < kMaxDies && row.Cell(fmt::format("slr{} %", die)); ++die) {
      if (die == dies.parts_size()) dies.add_parts()->set_name(fmt::format("SLR{}", die));
      Part& part = *dies.mutable_parts(die);
      PutFirst(*kind, row.Figure(fmt::format("slr{}", die)), *part.mutable_used());
      PutFirst(*kind, row.Figure(fmt::format("slr{} %", die)), *part.mutable_used_pct());
    }
  }

  void TakeInstance(const ReportRow& row) {
    // A name in brackets is an instance's own logic.
    if (row.Name().starts_with('(')) return;
    Part part;
    part.set_name(ToText(row.Name()));
    part.set_module(ToText(row.Cell("module").value_or("")));
    part.set_depth(nesting_.DepthAt(row.Indent()));
    v1::Resources& used = *part.mutable_used();
    Put(used, &v1::Resources::set_lut, row.Figure("total luts"));
    Put(used, &v1::Resources::set_reg, row.Figure("ffs"));
    Put(used, &v1::Resources::set_uram, row.Figure("uram"));
    Put(used, &v1::Resources::set_dsp, row.Figure("dsp"));
    if (const std::optional<double> tiles = row.Figure("ramb36"))
      used.set_bram(*tiles + row.Figure("ramb18").value_or(0) / 2);
    if (!instances.parts().empty() && !IsWorthKeeping(part)) return;
    *instances.add_parts() = std::move(part);
  }

  bool IsWorthKeeping(const Part& part) {
    if (left_out_depth_ && part.depth() > *left_out_depth_) return false;
    const auto is_large = [&](const ResourceKind& kind) {
      const double whole = kind.Of(instances.parts(0).used()).value_or(0);
      return kind.Of(part.used()) > kLeastInstanceShare * whole;
    };
    const bool keeps =
        instances.parts_size() < kMaxParts && std::ranges::any_of(kResourceKinds, is_large);
    left_out_depth_ = keeps ? std::nullopt : std::optional(part.depth());
    return keeps;
  }

  void TakeKernel(const ReportRow& row) {
    v1::Resources resources;
    for (const ResourceKind& kind : kResourceKinds) Put(resources, kind.set, row.Figure(kind.id));
    const int32_t depth = nesting_.DepthAt(row.Indent());
    if (row.Name() == "Platform") {
      *kernels.mutable_platform() = resources;
    } else if (row.Name() == "User Budget") {
      *kernels.mutable_available() = resources;
    } else if (row.Name() == "Used Resources") {
      *kernels.mutable_used() = resources;
    } else if (row.Name() != "Unused Resources" && kernels.parts_size() < kMaxParts) {
      Part& part = *kernels.add_parts();
      part.set_name(ToText(row.Name()));
      part.set_depth(depth);
      *part.mutable_used() = resources;
    }
  }

  Nesting nesting_;
  std::optional<int32_t> left_out_depth_;
};

// A flat report can have the dies too, and one by die is a flat one on a device with one die. Each
// only stands in for a missing report of the other kind, or for one of an earlier stage.
void Offer(Utilisation found, const Origin& origin, bool is_own_kind, Utilisation& held) {
  const Stage held_stage = held.origin().stage();
  if (held.has_origin() &&
      (is_own_kind ? origin.stage() < held_stage : origin.stage() <= held_stage))
    return;
  *found.mutable_origin() = origin;
  held = std::move(found);
}

absl::Status ReadUtilisation(Import& import, std::span<const size_t> files) {
  UtilisationReader reader;
  BoxedTables tables(import);
  RETURN_IF_ERROR(
      ForEachLine(import, files.front(), [&](std::string_view line, const Place& place) {
        if (const ReportRow* row = tables.Take(line, place)) reader.Take(*row);
      }));
  const ReportHead head = HeadOfReport(import.file(files.front()));
  const Origin& origin = head.origin;
  const bool has_flat = reader.flat.used().has_lut();
  if (!has_flat && !reader.kernels.has_used() && reader.dies.parts().empty() &&
      reader.instances.parts().empty())
    return LacksPart("table of resources");
  if (has_flat && !reader.flat.used().has_dsp()) {
    import.diagnostics().Count(kBadPart, {origin.file()},
                               "the report has no row for DSPs, so it may be cut off");
  }
  BuildFacts& build = *import.profile().mutable_build();
  if (has_flat) Offer(reader.flat, origin, head.kind == kFlat, *build.mutable_area());
  if (!reader.dies.parts().empty())
    Offer(reader.dies, origin, head.kind == kByDie, *build.mutable_dies());
  if (!reader.instances.parts().empty())
    Offer(reader.instances, origin, head.kind == kByInstance, *build.mutable_instances());
  if (reader.kernels.has_used())
    Offer(reader.kernels, origin, head.kind == kByKernel, *build.mutable_kernels());
  return absl::OkStatus();
}

}  // namespace

const Format kUtilisation{
    .id = "vivado_utilization",
    .title = "utilisation report",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kUtilisation.id, head); },
    .read = ReadUtilisation};

}  // namespace fabscope::build
