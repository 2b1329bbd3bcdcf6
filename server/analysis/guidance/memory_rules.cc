// Rules on the kernels' ports, and the memories behind them.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/guidance/rule.h"

namespace fabscope::guidance {
namespace {

constexpr std::string_view kLacksPortCounters = "No port was counted moving data this way.";

std::string_view UnitOfPort(std::string_view port) { return Split(port, '/').front(); }

// A port cannot hold up its unit for longer than that ran.
std::optional<double> PortMs(const Facts& facts, const TransferFigures& port) {
  const UnitFigures* unit = facts.FindUnit(UnitOfPort(port.port));
  if (!port.active_ms()) return std::nullopt;
  return facts.device.counter_scale *
         std::min({*port.active_ms(), port.summed_ms.value_or(HUGE_VAL),
                   unit != nullptr ? unit->total_ms : HUGE_VAL});
}

// At the peak rate, the same bytes would still take some time.
Observation OfPort(const Facts& facts, const TransferFigures& port, std::optional<double> actual) {
  const std::string_view unit = UnitOfPort(port.port);
  Observation seen{port.port.empty() ? port.device : facts.SubjectOf(port.device, port.port),
                   actual,
                   fmt::format("{} in {}", ByteSize(std::llround(port.traffic.bytes())),
                               Counted(std::llround(port.traffic.transfers()), "transfer"))};
  seen.unit = unit;
  if (const std::optional<double> ms = PortMs(facts, port))
    seen.max_gain_ms = *ms * (1 - std::min(port.traffic.bandwidth_pct(), 100.0) / 100);
  seen.spot = facts.LongestSpan([&](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_CU_EXECUTION && track.compute_unit() == unit;
  });
  // A burst is too short to look at, so its row is shown over the unit's longest call.
  const auto own = std::ranges::find_if(facts.profile.tracks(), [&](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_PORT && track.activity() == port.direction &&
           track.span_count() > 0 &&
           EqualsIgnoringCase(track.compute_unit() + "/" + track.port(), port.port);
  });
  if (seen.spot && own != facts.profile.tracks().end()) seen.spot->track = own->id();
  return seen;
}

template <v1::Activity kDirection>
Observations ObservePortSizes(const Facts& facts) {
  Observations all;
  for (const TransferFigures& port : facts.device.ports) {
    if (port.direction != kDirection || !port.traffic.has_bytes()) continue;
    all.push_back(OfPort(facts, port, port.traffic.bytes() / port.traffic.transfers() / 1000));
  }
  return all;
}

template <v1::Activity kDirection>
Observations ObservePortBandwidth(const Facts& facts) {
  Observations all;
  for (const TransferFigures& port : facts.device.ports) {
    if (port.direction == kDirection && port.traffic.has_bandwidth_pct())
      all.push_back(OfPort(facts, port, port.traffic.bandwidth_pct()));
  }
  return all;
}

// The ports of a bank may work at the same time, so the bank was busy at least as long as each.
template <v1::Activity kDirection>
Observations ObserveBankBandwidth(const Facts& facts) {
  struct Bank {
    double bytes = 0;
    double active_ms = 0;
    double peak_mb_s = 0;
    std::optional<double> held_up_ms;
    // The one that it holds up longest.
    std::string_view unit;
  };
  std::map<std::string, Bank> banks;
  for (const TransferFigures& port : facts.device.ports) {
    if (port.direction != kDirection || port.memory.empty() || !port.active_ms() || !port.peak_mb_s)
      continue;
    Bank& bank = banks[facts.SubjectOf(port.device, port.memory)];
    bank.bytes += port.traffic.bytes();
    bank.active_ms = std::max(bank.active_ms, *port.active_ms());
    bank.peak_mb_s = std::max(bank.peak_mb_s, *port.peak_mb_s);
    if (PortMs(facts, port) > bank.held_up_ms) bank.unit = UnitOfPort(port.port);
    bank.held_up_ms = std::max(bank.held_up_ms, PortMs(facts, port));
  }
  Observations all;
  for (const auto& [name, bank] : banks) {
    const double rate = bank.bytes / bank.active_ms / 1e3;
    const double share = std::min(rate / bank.peak_mb_s, 1.0);
    all.push_back({name, 100 * share, fmt::format("{} MB/s", Rounded(rate)), "",
                   bank.held_up_ms.value_or(0) * (1 - share)});
    all.back().unit = bank.unit;
  }
  return all;
}

// The runtime knows only the ports that have monitors.
std::map<std::string, double> PortWidths(const Facts& facts) {
  std::map<std::string, std::set<double>> in_designs;
  for (const v1::Design& design : facts.profile.designs()) {
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      for (const v1::KernelPort& port : unit.ports()) {
        if (port.kind() == v1::KERNEL_PORT_KIND_MEMORY && port.has_width_bits())
          in_designs[unit.name() + "/" + Lower(port.name())].insert(port.width_bits());
      }
    }
  }
  std::map<std::string, double> widths;
  for (const auto& [port, bits] : in_designs) {
    // Where designs disagree, nothing says which one moved the data.
    if (bits.size() == 1) widths[port] = *bits.begin();
  }
  for (const auto& [port, value] : facts.Parameters("PORT_BIT_WIDTH")) {
    const std::string_view unit = UnitOfPort(port);
    if (const std::optional<double> bits = ParseDouble(value); bits > 0)
      widths.emplace(std::string(unit) + Lower(port.substr(unit.size())), *bits);
  }
  return widths;
}

Observations ObserveReadAmount(const Facts& facts) {
  const TransferFigures* written = FindDirection(facts.device.host, v1::ACTIVITY_WRITE);
  const TransferFigures* busiest = nullptr;
  double read = 0;
  std::optional<double> longest_ms;
  for (const TransferFigures& port : facts.device.ports) {
    if (port.direction != v1::ACTIVITY_READ || !port.traffic.has_bytes()) continue;
    read += port.traffic.bytes();
    longest_ms = std::max(longest_ms, PortMs(facts, port));
    if (busiest == nullptr || port.traffic.bytes() > busiest->traffic.bytes()) busiest = &port;
  }
  if (busiest == nullptr) return {};
  if (written == nullptr || written->traffic.bytes() <= 0)
    return {{.detail = "No write of the host was counted."}};
  Observation seen = OfPort(facts, *busiest, read / written->traffic.bytes());
  seen.subject = "";
  seen.detail =
      fmt::format("the kernels read {}{}, and the host wrote {}", ByteSize(std::llround(read)),
                  busiest->port.empty() ? "" : ", most through " + busiest->port,
                  ByteSize(std::llround(written->traffic.bytes())));
  seen.max_gain_ms = longest_ms;
  return {seen};
}

Observations ObserveUnreadData(const Facts& facts) {
  Observations all = ObserveReadAmount(facts);
  if (all.empty() || !all[0].actual) return all;
  const std::optional<double> monitors = facts.ParameterSum("NUM_MONITORS", "_MEMORY");
  if (all[0].actual < 1 && monitors && *monitors < static_cast<double>(PortWidths(facts).size()))
    return {{.detail = "Only some ports have monitors, so the others may have read the rest."}};
  const std::optional<double> write_ms =
      FindDirection(facts.device.host, v1::ACTIVITY_WRITE)->active_ms();
  all[0].max_gain_ms = write_ms ? std::optional(*write_ms * (1 - *all[0].actual)) : std::nullopt;
  all[0].spot.reset();
  all[0].direction = v1::ACTIVITY_WRITE;
  return all;
}

Observations ObservePortWidths(const Facts& facts) {
  // The runtime's figure for DDR is right on embedded boards from 2021.1 on.
  constexpr double kWidestEmbeddedPortBits = 128;
  double ddr_bits = 512;
  for (const auto& [element, value] : facts.Parameters("MEMORY_TYPE_BIT_WIDTH")) {
    if (element.ends_with("|DDR")) ddr_bits = ParseDouble(value).value_or(ddr_bits);
  }
  if (facts.is_embedded()) ddr_bits = std::min(ddr_bits, kWidestEmbeddedPortBits);
  std::set<std::string> on_hbm;
  std::map<std::string, double> gains;
  for (const v1::Design& design : facts.profile.designs()) {
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      for (const v1::KernelArgument& argument : unit.arguments()) {
        if (!argument.memories().empty() && argument.memories(0).starts_with("HBM"))
          on_hbm.insert(Lower(unit.name() + "/" + argument.port()));
      }
    }
  }
  for (const TransferFigures& port : facts.device.ports) {
    if (port.memory.starts_with("HBM")) on_hbm.insert(Lower(port.port));
    if (const std::optional<double> ms = PortMs(facts, port))
      gains[Lower(port.port)] = std::max(gains[Lower(port.port)], *ms);
  }
  Observations all;
  for (const auto& [port, bits] : PortWidths(facts)) {
    constexpr double kHbmBits = 256;
    const double memory_bits = on_hbm.contains(Lower(port)) ? kHbmBits : ddr_bits;
    Observation& seen = all.emplace_back(
        Observation{port, bits, fmt::format("its memory has {} bits", memory_bits)});
    seen.highest_threshold = memory_bits;
    seen.unit = UnitOfPort(port);
    if (gains.contains(Lower(port)))
      seen.max_gain_ms = gains[Lower(port)] * (1 - bits / memory_bits);
  }
  return all;
}

void ObserveBanksOfDesign(const v1::Design& design, Observations& all) {
  std::map<std::string, std::set<std::string>> ports;
  for (const v1::ComputeUnit& unit : design.compute_units()) {
    for (const v1::KernelArgument& argument : unit.arguments()) {
      for (const std::string& memory : argument.memories())
        ports[memory].insert(unit.name() + "/" + argument.port());
    }
  }
  std::map<v1::MemoryKind, int64_t> free_banks;
  for (const v1::Memory& memory : design.memories())
    free_banks[memory.kind()] += static_cast<int64_t>(!ports.contains(memory.name()));
  for (const v1::Memory& memory : design.memories()) {
    if (!ports.contains(memory.name())) continue;
    const int64_t free = free_banks[memory.kind()];
    all.push_back({memory.name(), ports[memory.name()].size(),
                   fmt::format("{} of its kind free", Counted(free, "bank")),
                   free == 0 ? "no other bank of its kind is free" : ""});
  }
}

Observations ObserveBankSharing(const Facts& facts) {
  Observations all;
  for (const v1::Design& design : facts.profile.designs()) ObserveBanksOfDesign(design, all);
  if (!all.empty()) return all;
  // Without a design, the counters show the wiring of the ports that have monitors.
  v1::Design counted;
  for (const auto& [element, value] : facts.Parameters("MEMORY_USAGE")) {
    const std::string_view bank = Split(element, '|').back();
    if (!bank.starts_with("PLRAM") && !bank.starts_with("HOST"))
      counted.add_memories()->set_name(std::string(bank));
  }
  for (const TransferFigures& port : facts.device.ports) {
    v1::KernelArgument& wired = *counted.add_compute_units()->add_arguments();
    wired.set_port(port.port);
    wired.add_memories(port.memory);
  }
  ObserveBanksOfDesign(counted, all);
  return all;
}

// Legacy summaries claim PLRAM_DEVICE for boards without any, so the list of banks decides.
Observations ObserveSmallBuffers(const Facts& facts) {
  const std::vector<Parameter> buffers = facts.Parameters("KERNEL_BUFFER_INFO");
  if (buffers.empty()) return {};
  if (facts.is_embedded() || !facts.ParameterSum("MEMORY_USAGE", "PLRAM"))
    return {{.detail = "The device has no PLRAM."}};
  const std::vector<Parameter> sizes = facts.Parameters("PLRAM_SIZE_BYTES");
  const double room = sizes.empty() ? 0 : ParseDouble(sizes.front().value).value_or(0);
  Observations all;
  for (const auto& [element, value] : buffers) {
    const std::vector<std::string_view> parts = Split(element, '|');
    const std::optional<double> bytes = ParseDouble(value);
    if (parts.size() < 3 || !bytes) continue;
    all.push_back({fmt::format("{}/{}", parts[0], parts[1]), *bytes / 1000,
                   fmt::format("in {}", parts[2]),
                   Contains(parts[2], "PLRAM") ? "it is in PLRAM"
                   : room > 0 && *bytes > room ? "it would not fit in PLRAM"
                                               : ""});
  }
  return all;
}

constexpr std::string_view kBurstFix =
    "Access memory in bursts, in pipelined loops over consecutive addresses, and widen the data "
    "type.";
constexpr std::string_view kBandwidthFix =
    "Widen the port, use bursts, and give reading and writing dataflow stages of their own.";
constexpr std::string_view kBankFix =
    "Use longer bursts and more outstanding transfers on this bank's ports.";

}  // namespace

std::span<const Rule> MemoryRules() {
  using enum v1::Operator;
  using enum v1::Activity;
  static constexpr Rule kRules[] = {
      {.id = "KERNEL_READ_TRANSFER_SIZE",
       .title = "Mean size of a port's reads",
       .unit = "KB",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0.512,
       .fix = kBurstFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObservePortSizes<ACTIVITY_READ>,
       .remedy = Remedy::kFasterKernel},
      {.id = "KERNEL_WRITE_TRANSFER_SIZE",
       .title = "Mean size of a port's writes",
       .unit = "KB",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0.512,
       .fix = kBurstFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObservePortSizes<ACTIVITY_WRITE>,
       .remedy = Remedy::kFasterKernel},
      {.id = "KERNEL_READ_TRANSFER_UTIL",
       .title = "Bandwidth use of a port's reads",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 10,
       .fix = kBandwidthFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObservePortBandwidth<ACTIVITY_READ>,
       .remedy = Remedy::kFasterKernel},
      {.id = "KERNEL_WRITE_TRANSFER_UTIL",
       .title = "Bandwidth use of a port's writes",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 10,
       .fix = kBandwidthFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObservePortBandwidth<ACTIVITY_WRITE>,
       .remedy = Remedy::kFasterKernel},
      {.id = "KERNEL_READ_TRANSFER_AMOUNT_MIN",
       .title = "Data that kernels read, against what the host wrote",
       .unit = "times",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0.25,
       .fix = "Send only the data that the kernels read.",
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObserveUnreadData,
       .remedy = Remedy::kFasterTransfers},
      {.id = "KERNEL_READ_TRANSFER_AMOUNT_MAX",
       .title = "Repeated reading of the host's data",
       .unit = "times",
       .met_if = OPERATOR_BELOW,
       .threshold = 2,
       .fix = "Read data once, and keep it in a buffer on the chip.",
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObserveReadAmount,
       .remedy = Remedy::kFasterKernel},
      {.id = "KERNEL_PORT_DATA_WIDTH",
       .title = "Width of a memory port",
       .unit = "bits",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 512,
       .fix = "Use a wider data type, such as hls::vector or ap_uint, or set "
              "m_axi_max_widen_bitwidth.",
       .lacking = "No port's width is known: upload the run summary or the xclbin too.",
       .observe = ObservePortWidths,
       .remedy = Remedy::kFasterKernel},
      {.id = "DDR_BANK_CONNECTIONS",
       .title = "Ports that share a memory bank",
       .unit = "ports",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 1,
       .fix = "Give busy ports banks of their own with `v++ --connectivity.sp`.",
       .lacking = "The wiring is unknown: upload the run summary or the xclbin too.",
       .observe = ObserveBankSharing},
      {.id = "DDR_BANK_READ_TRANSFER_UTIL",
       .title = "Bandwidth use of a bank's reads",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 5,
       .fix = kBankFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObserveBankBandwidth<ACTIVITY_READ>,
       .remedy = Remedy::kFasterKernel},
      {.id = "DDR_BANK_WRITE_TRANSFER_UTIL",
       .title = "Bandwidth use of a bank's writes",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 5,
       .fix = kBankFix,
       .lacking = kLacksPortCounters,
       .needs = Capture::kPorts,
       .observe = ObserveBankBandwidth<ACTIVITY_WRITE>,
       .remedy = Remedy::kFasterKernel},
      {.id = "PLRAM_USAGE",
       .title = "Size of a buffer that is not in PLRAM",
       .unit = "KB",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 65.536,
       .fix = "Put small buffers in PLRAM with `v++ --connectivity.sp CU.ARG:PLRAM[0]`.",
       .lacking = kLacksOpenClSummary,
       .observe = ObserveSmallBuffers},
  };
  return kRules;
}

}  // namespace fabscope::guidance
