// The boxes and arrows of a design.
import { bytesText, counted, durationText, numberText, percentText } from "../format";
import type {
  ComputeUnit,
  Design,
  Diagram,
  Resources,
  Traffic,
} from "../gen/fabscope/v1/diagram_pb";
import type { Arrow, Box, Graph } from "../graph/layout";

export interface Shown {
  unusedMemory: boolean;
  ports: boolean;
  figures: boolean;
  resources: boolean;
}

const present = (lines: (string | false | undefined)[]) =>
  lines.filter((line): line is string => Boolean(line));

function trafficText(verb: string, traffic: Traffic | undefined): string | undefined {
  if (!traffic) return undefined;
  const amount =
    traffic.bytes === undefined ? counted(traffic.transfers, "transfer") : bytesText(traffic.bytes);
  return `${verb} ${amount}${traffic.rateMbS ? ` at ${numberText(traffic.rateMbS)} MB/s` : ""}`;
}

function resourceLines(used: Resources | undefined, available: Resources | undefined): string[] {
  const lines = (["lut", "reg", "bram", "dsp", "uram"] as const).map((kind) => {
    const [count, room] = [used?.[kind], available?.[kind]];
    return (
      count !== undefined &&
      `${numberText(count)} ${kind.toUpperCase()}${room ? ` (${percentText((100 * count) / room)})` : ""}`
    );
  });
  return present(lines);
}

function unitBox(design: Design, unit: ComputeUnit, shown: Shown): Box {
  const lines = present([
    `kernel ${unit.kernel}${unit.clockMhz ? ` at ${numberText(unit.clockMhz)} MHz` : ""}`,
    shown.figures &&
      unit.calls !== undefined &&
      `${counted(unit.calls, "call")}, ${durationText(1e6 * (unit.totalMs ?? 0))}`,
    shown.figures &&
      unit.utilizationPct !== undefined &&
      `busy ${percentText(unit.utilizationPct)}`,
    ...(shown.resources ? resourceLines(unit.resources, design.available) : []),
  ]);
  return { id: `unit ${unit.name}`, title: unit.name, lines, kind: "unit" };
}

// One for each port and memory, or without ports for each memory.
function wires(unit: ComputeUnit, shown: Shown): Arrow[] {
  const wired = new Map<string, { memory: string; ports: Map<string, string[]> }>();
  for (const { name, port, memories } of unit.arguments) {
    for (const memory of memories) {
      const key = shown.ports ? `${memory} ${port}` : memory;
      const { ports } = wired.get(key) ?? wired.set(key, { memory, ports: new Map() }).get(key)!;
      ports.set(port, [...(ports.get(port) ?? []), name]);
    }
  }
  // A port's counters cover all its memories, so they stand on its first wire only.
  const hasFigures = new Set<string>();
  return [...wired.values()].map(({ memory, ports }) => {
    const lines = [...ports].flatMap(([name, names]) => {
      const port = unit.ports.find((each) => each.name.toLowerCase() === name.toLowerCase());
      const isFirst = !hasFigures.has(name);
      hasFigures.add(name);
      return [
        shown.ports &&
          `${name}${port?.widthBits ? `, ${port.widthBits} bits` : ""}: ${names.join(", ")}`,
        ...(shown.figures && isFirst
          ? [trafficText("read", port?.read), trafficText("wrote", port?.written)]
          : []),
      ];
    });
    return {
      from: `memory ${memory}`,
      to: `unit ${unit.name}`,
      label: present(lines).join("\n"),
      twoWay: true,
    };
  });
}

export function designGraph(diagram: Diagram, design: Design, shown: Shown): Graph {
  const arrows = design.computeUnits.flatMap((unit) => wires(unit, shown));
  const wired = new Set(arrows.map(({ from }) => from));
  const hostLines = shown.figures
    ? [trafficText("wrote", diagram.hostWritten), trafficText("read", diagram.hostRead)]
    : [];
  const boxes = new Map<string, Box>([
    [
      "host",
      {
        id: "host",
        title: "Host",
        lines: present([design.embedded ? "on the chip" : "over PCIe", ...hostLines]),
        kind: "host",
      },
    ],
  ]);
  for (const { name, sizeBytes, slr, used } of design.memories) {
    const id = `memory ${name}`;
    const isUsed = used || wired.has(id);
    if (!isUsed && !shown.unusedMemory) continue;
    const details = present([
      sizeBytes !== undefined && bytesText(sizeBytes, 1024),
      slr,
      !isUsed && "unused",
    ]).join(", ");
    boxes.set(id, {
      id,
      title: name,
      lines: present([details]),
      kind: isUsed ? "memory" : "memory unused",
    });
    arrows.push({ from: "host", to: id, label: "", twoWay: true });
  }
  for (const unit of design.computeUnits)
    boxes.set(`unit ${unit.name}`, unitBox(design, unit, shown));
  for (const stream of design.streams) {
    const [from, to] = [stream.source, stream.target].map((name) => {
      const id = name ? `unit ${name}` : "host";
      if (!boxes.has(id)) boxes.set(id, { id, title: name, lines: ["other logic"], kind: "host" });
      return id;
    }) as [string, string];
    const lines = present([
      shown.ports ? `stream ${stream.sourcePort} → ${stream.targetPort}` : "stream",
      shown.figures && trafficText("sent", stream.traffic),
      shown.figures && stream.stallPct !== undefined && `stalled ${percentText(stream.stallPct)}`,
    ]);
    arrows.push({ from, to, label: lines.join("\n") });
  }
  return { boxes: [...boxes.values()], arrows: arrows.filter(({ from }) => boxes.has(from)) };
}
