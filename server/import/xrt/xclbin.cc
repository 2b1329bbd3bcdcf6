// The xclbin itself. Its bitstream is passed over; a few small sections describe the design.
#include <algorithm>
#include <array>

#include <absl/strings/escaping.h>
#include <pugixml.hpp>

#include "base/byte_reader.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/address_range.h"
#include "server/import/past_limit.h"
#include "server/import/xrt/design.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

enum SectionKind : uint8_t {
  kKernelXml = 2,
  kMemoryTopology = 6,
  kConnectivity = 7,
  kIpLayout = 8,
  kClockTopology = 11,
  kSystemMetadata = 22,
};

constexpr std::array<uint64_t, 6> kDesignSections = {kKernelXml, kMemoryTopology, kConnectivity,
                                                     kIpLayout,  kClockTopology,  kSystemMetadata};

struct Xclbin {
  std::string platform;
  std::string uuid;
  // By kind; empty if absent.
  std::map<uint64_t, std::string> sections;
};

absl::Status DamagedXclbin(std::string_view what) {
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "{}, so it is cut short or damaged; copy it again",
              what);
}

// Reads the header into `xclbin`, and says where the wanted sections lie.
absl::StatusOr<std::map<uint64_t, AddressRange>> ReadXclbinHeader(std::string_view head,
                                                                  uint64_t file_bytes,
                                                                  Xclbin& xclbin) {
  ByteReader in(head);
  in.Bytes(352);
  xclbin.platform = ToText(in.Text(64));
  for (const size_t group : {4, 2, 2, 2, 6})
    xclbin.uuid +=
        (xclbin.uuid.empty() ? "" : "-") + absl::BytesToHexString(AbslView(in.Bytes(group)));
  in.Bytes(16);
  const uint64_t count = in.Number(4);
  in.Bytes(4);
  std::map<uint64_t, AddressRange> places;
  for (uint64_t i = 0; i < count && !in.overran(); ++i) {
    const uint64_t kind = in.Number(4);
    in.Bytes(20);
    const uint64_t offset = in.Number(8);
    const uint64_t size = in.Number(8);
    if (offset > file_bytes || size > file_bytes - offset)
      return DamagedXclbin("a section lies beyond its end");
    if (std::ranges::count(kDesignSections, kind) > 0) places[kind] = {offset, offset + size};
  }
  if (in.overran()) return DamagedXclbin("its table of sections is not whole");
  return places;
}

absl::StatusOr<Xclbin> ReadSections(Import& import, size_t file) {
  Xclbin xclbin;
  ASSIGN_OR_RETURN(const std::string head, import.Head(file));
  ASSIGN_OR_RETURN(const auto places, ReadXclbinHeader(head, import.Size(file), xclbin));
  uint64_t last_end = 0;
  for (const auto& [kind, place] : places) {
    last_end = std::max(last_end, place.end);
    if (std::cmp_less_equal(place.end - place.start, import.limits().whole_file_bytes)) continue;
    return PastLimit(&Limits::whole_file_bytes, "{}: a section of metadata may be at most {}",
                     import.file(file).path, ByteSize(import.limits().whole_file_bytes));
  }
  const std::unique_ptr<ByteStream> stream = import.Bytes(file);
  for (uint64_t offset = 0; offset < last_end;) {
    ASSIGN_OR_RETURN(const std::string_view stretch, stream->Next());
    if (stretch.empty()) break;
    for (const auto& [kind, place] : places) {
      const uint64_t start = std::max(place.start, offset);
      const uint64_t end = std::min(place.end, offset + stretch.size());
      if (start < end) xclbin.sections[kind] += stretch.substr(start - offset, end - start);
    }
    offset += stretch.size();
  }
  return xclbin;
}

// A section is a count, then from `first` on so many entries of one size.
absl::Status ForEachEntry(std::string_view section, size_t count_bytes, size_t first,
                          size_t entry_bytes,
                          const std::function<void(int64_t, ByteReader)>& take) {
  ByteReader in(section);
  const auto count = static_cast<int64_t>(in.Number(count_bytes));
  in.Bytes(first - count_bytes);
  if (count * entry_bytes > in.left()) return DamagedXclbin("a section has too few entries");
  for (int64_t i = 0; i < count; ++i) take(i, ByteReader(in.Bytes(entry_bytes)));
  return absl::OkStatus();
}

// Old xclbins for software emulation have no IP_LAYOUT, and name their units only here.
void ReadKernelXml(const std::string& xml, bool with_units, DesignBuilder& builder) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  const pugi::xml_node device = document.first_element_by_path("project/platform/device");
  builder.design().set_part(ToText(device.attribute("fpgaDevice").value()));
  for (const pugi::xml_node entry : device.child("core").children("kernel")) {
    v1::Kernel& kernel = builder.AddKernel(entry.attribute("name").value());
    for (const pugi::xml_node port : entry.children("port")) {
      DesignBuilder::AddPort(kernel, port.attribute("name").value(), port.attribute("mode").value(),
                             port.attribute("portType").value(),
                             ParseDouble(port.attribute("dataWidth").value()));
    }
    for (const pugi::xml_node read : entry.children("arg")) {
      // The hidden arguments of OpenCL kernels have no id.
      const std::optional<int64_t> index = ParseInt(read.attribute("id").value());
      if (!index) continue;
      v1::KernelArgument& argument = *kernel.add_arguments();
      argument.set_index(static_cast<int32_t>(*index));
      argument.set_name(ToText(read.attribute("name").value()));
      argument.set_type(ToText(read.attribute("type").value()));
      argument.set_port(ToText(read.attribute("port").value()));
    }
    for (const pugi::xml_node unit : entry.children("instance")) {
      if (!with_units) break;
      builder.AddUnit(builder.design().compute_units_size(), entry.attribute("name").value(),
                      unit.attribute("name").value());
    }
  }
}

void ReadMemoryEntry(int64_t id, ByteReader entry, DesignBuilder& builder) {
  constexpr uint64_t kStreaming = 3;
  constexpr uint64_t kStreamConnection = 9;
  const uint64_t type = entry.Number(1);
  if (type == kStreaming || type == kStreamConnection) return builder.AddStreamMemory(id);
  const bool used = entry.Number(1) != 0;
  entry.Bytes(6);
  const uint64_t size_kib = entry.Number(8);
  const uint64_t base_address = entry.Number(8);
  v1::Memory& memory = builder.AddMemory(id, entry.Text(16), "", size_kib);
  memory.set_used(used);
  memory.set_base_address(base_address);
}

void ReadIpEntry(int64_t id, ByteReader entry, DesignBuilder& builder) {
  constexpr uint64_t kComputeUnit = 1;
  constexpr uint64_t kProcessorKernel = 7;
  const uint64_t type = entry.Number(4);
  if (type != kComputeUnit && type != kProcessorKernel) return;
  entry.Bytes(4);
  const uint64_t address = entry.Number(8);
  const std::vector<std::string_view> names = Split(entry.Text(64), ':');
  v1::ComputeUnit& unit = builder.AddUnit(id, names.front(), names.back());
  // A kernel that runs freely has no registers.
  if (address != UINT64_MAX) unit.set_base_address(address);
}

absl::StatusOr<v1::Design> DesignOfSections(Xclbin& xclbin, std::string_view path, Import& import) {
  DesignBuilder builder;
  builder.design().set_platform(xclbin.platform);
  builder.design().set_uuid(xclbin.uuid);
  ReadKernelXml(xclbin.sections[kKernelXml], xclbin.sections[kIpLayout].empty(), builder);
  RETURN_IF_ERROR(
      ForEachEntry(xclbin.sections[kMemoryTopology], 4, 8, 40,
                   [&](int64_t id, ByteReader in) { ReadMemoryEntry(id, in, builder); }));
  RETURN_IF_ERROR(ForEachEntry(xclbin.sections[kIpLayout], 4, 8, 80,
                               [&](int64_t id, ByteReader in) { ReadIpEntry(id, in, builder); }));
  RETURN_IF_ERROR(
      ForEachEntry(xclbin.sections[kConnectivity], 4, 4, 12, [&](int64_t, ByteReader in) {
        const auto argument = static_cast<int32_t>(in.Number(4));
        const auto unit = static_cast<int32_t>(in.Number(4));
        builder.Connect(unit, argument, static_cast<int32_t>(in.Number(4)));
      }));
  RETURN_IF_ERROR(
      ForEachEntry(xclbin.sections[kClockTopology], 2, 2, 136, [&](int64_t, ByteReader in) {
        v1::DesignClock& clock = *builder.design().add_clocks();
        clock.set_achieved_mhz(static_cast<double>(in.Number(2)));
        in.Bytes(6);
        clock.set_name(ToText(in.Text(128)));
      }));
  return std::move(builder).Finish(import, path);
}

std::optional<Identity> RecogniseXclbin(const FileHead& head) {
  if (!head.bytes.starts_with(std::string_view("xclbin2\0", 8))) return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast};
}

// Before 2022, the JSON has no clocks.
void FillGaps(const v1::Design& from, v1::Design& design) {
  if (design.clocks().empty()) *design.mutable_clocks() = from.clocks();
  if (design.streams().empty()) *design.mutable_streams() = from.streams();
}

std::vector<std::string> UnitNames(const v1::Design& design) {
  std::vector<std::string> names;
  for (const v1::ComputeUnit& unit : design.compute_units()) names.push_back(unit.name());
  std::ranges::sort(names);
  return names;
}

bool KnowsPorts(const v1::Design& design) {
  return std::ranges::any_of(design.compute_units(),
                             [](const v1::ComputeUnit& unit) { return !unit.ports().empty(); });
}

bool HasKernelThatRan(const v1::Design& design, const v1::Environment& environment) {
  return std::ranges::any_of(design.compute_units(), [&](const v1::ComputeUnit& unit) {
    return std::ranges::count(environment.kernels(), unit.kernel()) > 0;
  });
}

// Reading it has added its kernels and its build to the environment, which was `before`.
void IgnoreXclbin(Import& import, size_t file, const v1::Environment& before,
                  std::string_view why) {
  import.environment() = before;
  import.SetUse(file, v1::FILE_USE_STALE);
  import.diagnostics().Count(kStaleFile, {import.file(file).path}, "ignored: {}", why);
}

bool IsSameDesign(const v1::Design& a, const v1::Design& b) {
  if (!a.link_id().empty() && !b.link_id().empty()) return a.link_id() == b.link_id();
  if (!a.uuid().empty() && !b.uuid().empty()) return a.uuid() == b.uuid();
  return UnitNames(a) == UnitNames(b);
}

absl::Status ReadXclbin(Import& import, std::span<const size_t> files) {
  const std::string& path = import.file(files.front()).path;
  const v1::Environment before = import.environment();
  const bool ran_kernels = !before.kernels().empty();
  ASSIGN_OR_RETURN(Xclbin xclbin, ReadSections(import, files.front()));
  ASSIGN_OR_RETURN(v1::Design design, DesignOfSections(xclbin, path, import));
  const std::string& json = xclbin.sections[kSystemMetadata];
  ASSIGN_OR_RETURN(std::optional<v1::Design> described,
                   ReadSystemMetadata(json.substr(0, json.find('\0')), path, import));
  // The runtime goes by the binary sections, and xclbinutil can change them alone.
  if (described && !std::ranges::includes(UnitNames(*described), UnitNames(design))) {
    import.diagnostics().Count(kBadPart, {path},
                               "its SYSTEM_METADATA lacks compute units that its IP_LAYOUT has, "
                               "and is passed over");
    described.reset();
  }
  // For software emulation the JSON describes no kernel.
  if (described && !KnowsPorts(*described) && KnowsPorts(design)) {
    design.set_xclbin(described->xclbin());
    design.set_link_id(described->link_id());
  } else if (described) {
    FillGaps(design, *described);
    described->set_uuid(design.uuid());
    design = *std::move(described);
  } else if (design.compute_units().empty() && design.memories().empty()) {
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                "it has no section that describes a design; upload the linker's output");
  } else {
    v1::Build& build = import.Build(BaseName(path));
    SetIfEmpty(*build.mutable_platform(), design.platform());
    design.set_xclbin(build.xclbin());
  }
  for (v1::Design& known : *import.profile().mutable_designs()) {
    if (IsSameDesign(known, design)) {
      FillGaps(design, known);
      SetIfEmpty(*known.mutable_uuid(), design.uuid());
      SetIfEmpty(*import.Build(known.xclbin()).mutable_uuid(), design.uuid());
      return absl::OkStatus();
    }
    if (known.xclbin() != design.xclbin()) continue;
    IgnoreXclbin(import, files.front(), before,
                 fmt::format("it is another build of {} than the run's", known.xclbin()));
    return absl::OkStatus();
  }
  if (ran_kernels && !design.compute_units().empty() && !HasKernelThatRan(design, before)) {
    IgnoreXclbin(import, files.front(), before, "none of its kernels is one that the run used");
    return absl::OkStatus();
  }
  SetIfEmpty(*import.Build(design.xclbin()).mutable_uuid(), design.uuid());
  *import.profile().add_designs() = std::move(design);
  return absl::OkStatus();
}

}  // namespace

const Format kXclbin{.id = "xclbin",
                     .title = "xclbin",
                     .recognise = RecogniseXclbin,
                     .read = ReadXclbin,
                     .only_if_named = true};

}  // namespace fabscope::xrt
