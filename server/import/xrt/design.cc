#include "server/import/xrt/design.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/model/resources.h"

namespace fabscope::xrt {
namespace {

// Ports, arguments and connections, over all compute units.
constexpr int64_t kMaxDesignParts = 100'000;

// The type that the linker gives is of no use: it calls most HBM banks `Dram`.
v1::MemoryKind KindOfMemory(std::string_view name) {
  if (ConsumePrefix(name, "HBM")) return v1::MEMORY_KIND_HBM;
  if (ConsumePrefix(name, "PLRAM") || ConsumePrefix(name, "BRAM") || ConsumePrefix(name, "URAM"))
    return v1::MEMORY_KIND_PLRAM;
  return ConsumePrefix(name, "HOST") ? v1::MEMORY_KIND_HOST : v1::MEMORY_KIND_DDR;
}

}  // namespace

v1::Kernel& DesignBuilder::AddKernel(std::string_view name) {
  v1::Kernel& kernel = *design_.add_kernels();
  kernel.set_name(ToText(name));
  kernels_.emplace(name, &kernel);
  ++parts_;
  return kernel;
}

void DesignBuilder::AddPort(v1::Kernel& kernel, std::string_view name, std::string_view mode,
                            std::string_view type, std::optional<double> width_bits) {
  v1::KernelPort& port = *kernel.add_ports();
  port.set_name(ToText(name));
  const bool drives = EqualsIgnoringCase(mode, "master") || EqualsIgnoringCase(mode, "write_only");
  if (EqualsIgnoringCase(type, "stream")) {
    port.set_kind(drives ? v1::KERNEL_PORT_KIND_STREAM_OUT : v1::KERNEL_PORT_KIND_STREAM_IN);
  } else {
    port.set_kind(drives ? v1::KERNEL_PORT_KIND_MEMORY : v1::KERNEL_PORT_KIND_CONTROL);
  }
  if (width_bits > 0 && width_bits < INT32_MAX)
    port.set_width_bits(static_cast<int32_t>(*width_bits));
}

v1::Memory& DesignBuilder::AddMemory(int64_t id, std::string_view tag, std::string_view name,
                                     uint64_t size_kib) {
  v1::Memory& memory = *design_.add_memories();
  memory.set_tag(ToText(tag));
  std::string_view number = tag;
  const bool is_bank = ConsumePrefix(number, "bank") && ParseInt(number);
  memory.set_name(!name.empty() ? ToText(name)
                  : is_bank     ? fmt::format("DDR[{}]", number)
                                : memory.tag());
  memory.set_kind(KindOfMemory(memory.name()));
  // Software emulation writes this much, 16 TiB, for every bank.
  constexpr uint64_t kPlaceholderKib = uint64_t{1} << 34;
  if (size_kib > 0 && size_kib < kPlaceholderKib)
    memory.set_size_bytes(static_cast<int64_t>(size_kib) * 1024);
  memories_.emplace(id, &memory);
  if (!tag.empty()) memories_by_tag_.emplace(tag, &memory);
  ++parts_;
  return memory;
}

v1::Memory* DesignBuilder::AliasMemory(int64_t id, std::string_view tag) {
  const auto known = memories_by_tag_.find(tag);
  if (known == memories_by_tag_.end()) return nullptr;
  memories_.emplace(id, known->second);
  return known->second;
}

v1::ComputeUnit& DesignBuilder::AddUnit(int64_t id, std::string_view kernel,
                                        std::string_view name) {
  if (!kernels_.contains(kernel)) AddKernel(kernel);
  const v1::Kernel& known = *kernels_.find(kernel)->second;
  v1::ComputeUnit& unit = *design_.add_compute_units();
  unit.set_name(ToText(name));
  unit.set_kernel(known.name());
  units_.emplace(id, &unit);
  parts_ += 1 + known.ports_size() + known.arguments_size();
  if (parts_ > kMaxDesignParts) return unit;
  *unit.mutable_ports() = known.ports();
  *unit.mutable_arguments() = known.arguments();
  for (v1::KernelArgument& argument : *unit.mutable_arguments())
    arguments_.emplace(std::pair(id, argument.index()), &argument);
  return unit;
}

v1::ComputeUnit* DesignBuilder::FindUnit(int64_t id) {
  const auto found = units_.find(id);
  return found == units_.end() ? nullptr : found->second;
}

v1::KernelArgument* DesignBuilder::FindArgument(int64_t unit, int64_t argument) {
  v1::ComputeUnit* owner = FindUnit(unit);
  if (owner == nullptr || argument < 0 || argument > INT32_MAX) return nullptr;
  v1::KernelArgument*& found = arguments_[{unit, argument}];
  // An xclbin without the kernels' XML knows arguments only by number.
  if (found == nullptr && owner->ports().empty()) {
    found = owner->add_arguments();
    found->set_index(static_cast<int32_t>(argument));
    found->set_name(fmt::format("arg{}", argument));
  }
  return found;
}

std::string DesignBuilder::PortOf(int64_t unit, int64_t argument) {
  const v1::KernelArgument* found = FindArgument(unit, argument);
  if (found == nullptr) return "";
  return found->port().empty() ? found->name() : found->port();
}

void DesignBuilder::Connect(int64_t unit, int64_t argument, int64_t memory) {
  if (++parts_ > kMaxDesignParts) return;
  v1::KernelArgument* wired = FindArgument(unit, argument);
  if (wired != nullptr && streams_.contains(memory)) {
    streams_[memory].emplace_back(FindUnit(unit), PortOf(unit, argument));
  } else if (wired != nullptr && memories_.contains(memory)) {
    wired->add_memories(memories_[memory]->name());
  } else {
    ++unresolved_;
  }
}

void DesignBuilder::AddStream(const v1::ComputeUnit* unit, const std::string& port,
                              const std::string& other, const std::string& other_port) {
  if (++parts_ > kMaxDesignParts) return;
  v1::Stream& stream = *design_.add_streams();
  stream.set_source(unit->name());
  stream.set_source_port(port);
  stream.set_target(other);
  stream.set_target_port(other_port);
  if (std::ranges::any_of(unit->ports(), [&](const v1::KernelPort& own) {
        return own.name() == port && own.kind() == v1::KERNEL_PORT_KIND_STREAM_IN;
      })) {
    stream.mutable_source()->swap(*stream.mutable_target());
    stream.mutable_source_port()->swap(*stream.mutable_target_port());
  }
}

absl::StatusOr<v1::Design> DesignBuilder::Finish(Import& import, std::string_view path) && {
  for (const auto& [id, ends] : streams_) {
    if (ends.size() == 1) AddStream(ends[0].first, ends[0].second, "", "");
    for (size_t i = 1; i < ends.size(); ++i)
      AddStream(ends[0].first, ends[0].second, ends[i].first->name(), ends[i].second);
  }
  if (parts_ > kMaxDesignParts) {
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                "{}: a design may have at most {} memories, ports, arguments and connections; "
                "leave the file out",
                path, kMaxDesignParts);
  }
  if (unresolved_ > 0) {
    import.diagnostics().Count(kBadPart, {path},
                               "the design has {} to an argument or memory that it lacks",
                               Counted(unresolved_, "connection"));
  }
  for (const v1::Kernel& kernel : design_.kernels()) import.AddKernel(kernel.name());
  for (const v1::ComputeUnit& unit : design_.compute_units()) {
    if (unit.has_resources()) AddResources(unit.resources(), *design_.mutable_used());
  }
  // Only the boards with a processor on the chip reach memory through ports of these names.
  design_.set_embedded(design_.embedded() ||
                       std::ranges::any_of(design_.memories(), [](const v1::Memory& memory) {
                         return memory.name().starts_with("HP");
                       }));
  return std::move(design_);
}

}  // namespace fabscope::xrt
