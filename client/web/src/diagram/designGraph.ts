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
import { banksOf, type Banks } from "./banks";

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

function portTraffic(unit: ComputeUnit, name: string): string[] {
  const port = unit.ports.find((each) => each.name.toLowerCase() === name.toLowerCase());
  return present([trafficText("read", port?.read), trafficText("wrote", port?.written)]);
}

interface Wire {
  port: string;
  banks: Banks;
  argumentNames: string[];
}

function wiresOf(unit: ComputeUnit, allBanks: Banks[]): Wire[] {
  const ports = [...new Set(unit.arguments.map(({ port }) => port))];
  return ports.flatMap((port) =>
    allBanks.flatMap((banks) => {
      const argumentNames = unit.arguments
        .filter((each) => each.port === port && each.memories.includes(banks.members[0].name))
        .map(({ name }) => name);
      return argumentNames.length > 0 ? { port, banks, argumentNames } : [];
    }),
  );
}

// A port's counters cover all its banks, so they belong on a wire only if it is the port's only one.
const hasSeveralWires = (port: string, wires: Wire[]) =>
  wires.filter((wire) => wire.port === port).length > 1;

function unitBox(design: Design, unit: ComputeUnit, wires: Wire[], shown: Shown): Box {
  const sharedPorts = new Set(
    wires.map(({ port }) => port).filter((port) => hasSeveralWires(port, wires)),
  );
  const sharedTraffic = [...sharedPorts].flatMap((port) =>
    portTraffic(unit, port).map((text) => `${port}, all banks: ${text}`),
  );
  const lines = present([
    `kernel ${unit.kernel}${unit.clockMhz ? ` at ${numberText(unit.clockMhz)} MHz` : ""}`,
    shown.figures &&
      unit.calls !== undefined &&
      `${counted(unit.calls, "call")}, ${durationText(1e6 * (unit.totalMs ?? 0))}`,
    shown.figures &&
      unit.utilizationPct !== undefined &&
      `busy ${percentText(unit.utilizationPct)}`,
    ...(shown.figures ? sharedTraffic : []),
    ...(shown.resources ? resourceLines(unit.resources, design.available) : []),
  ]);
  return { id: `unit ${unit.name}`, title: unit.name, lines, kind: "unit" };
}

// One for each wire, or without ports for each group of banks.
function arrowsOf(unit: ComputeUnit, wires: Wire[], shown: Shown): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const { port, banks, argumentNames } of wires) {
    const bits = unit.ports.find(
      ({ name }) => name.toLowerCase() === port.toLowerCase(),
    )?.widthBits;
    const key = shown.ports ? `${banks.name} ${port}` : banks.name;
    const lines = present([
      arrows.get(key)?.label,
      shown.ports && `${port}${bits ? `, ${bits} bits` : ""}: ${argumentNames.join(", ")}`,
      ...(shown.figures && !hasSeveralWires(port, wires) ? portTraffic(unit, port) : []),
    ]);
    arrows.set(key, {
      from: `memory ${banks.name}`,
      to: `unit ${unit.name}`,
      label: lines.join("\n"),
      twoWay: true,
    });
  }
  return [...arrows.values()];
}

function banksBox({ name, members, isUsed }: Banks): Box {
  const [{ sizeBytes, slr }] = members;
  const size =
    sizeBytes !== undefined &&
    `${members.length > 1 ? `${members.length} × ` : ""}${bytesText(sizeBytes, 1024)}`;
  return {
    id: `memory ${name}`,
    title: name,
    lines: present([present([size, slr, !isUsed && "unused"]).join(", ")]),
    kind: isUsed ? "memory" : "memory unused",
  };
}

export function designGraph(diagram: Diagram, design: Design, shown: Shown): Graph {
  const allBanks = banksOf(design);
  const arrows: Arrow[] = [];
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
  for (const banks of allBanks.filter(({ isUsed }) => isUsed || shown.unusedMemory)) {
    const box = banksBox(banks);
    boxes.set(box.id, box);
    arrows.push({ from: "host", to: box.id, label: "", twoWay: true });
  }
  for (const unit of design.computeUnits) {
    const wires = wiresOf(unit, allBanks);
    boxes.set(`unit ${unit.name}`, unitBox(design, unit, wires, shown));
    arrows.push(...arrowsOf(unit, wires, shown));
  }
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
  return { boxes: [...boxes.values()], arrows };
}
