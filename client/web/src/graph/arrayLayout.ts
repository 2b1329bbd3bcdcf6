// Places each box on its tile, with the first row at the bottom. Every arrow leaves and enters at the
// right of a box, and runs in a lane of its own between the tiles.
import {
  LINE_HEIGHT,
  sizeOf,
  type Arrow,
  type Box,
  type BoxNode,
  type Graph,
  type Layout,
  type RouteEdge,
} from "./layout";

const LANE = 7;
const GAP = 14;
const SLOT = LINE_HEIGHT + 4;

/** Numbers the keys of each group in the order in which they come. */
class Numbering<Group> {
  private readonly groups = new Map<Group, string[]>();

  numberOf(group: Group, key: string): number {
    const keys = this.groups.get(group) ?? [];
    this.groups.set(group, keys);
    return keys.includes(key) ? keys.indexOf(key) : keys.push(key) - 1;
  }

  countOf(group: Group): number {
    return this.groups.get(group)?.length ?? 0;
  }
}

const greatest = (values: number[]) => values.reduce((most, each) => Math.max(most, each), 0);
const placeOf = (box: Box) => box.place ?? { column: 0, row: 0 };
// The branches of a broadcast share their lanes.
const trunkOf = ({ from, label }: Arrow) => `${from} ${label}`;

export function layOutOnArray({ boxes, arrows }: Graph): Layout {
  const places = new Map(boxes.map((box) => [box.id, placeOf(box)]));
  const slots = new Numbering<string>();
  const columnLanes = new Numbering<number>();
  const rowLanes = new Numbering<number>();
  const ways = arrows.map((arrow) => {
    const [from, to, trunk] = [places.get(arrow.from)!, places.get(arrow.to)!, trunkOf(arrow)];
    return {
      fromSlot: slots.numberOf(arrow.from, `out ${trunk}`),
      toSlot: slots.numberOf(arrow.to, `in ${trunk}`),
      fromLane: columnLanes.numberOf(from.column, trunk),
      toLane: columnLanes.numberOf(to.column, trunk),
      rowLane: from.column === to.column ? undefined : rowLanes.numberOf(from.row, trunk),
    };
  });

  const sizeOfBox = (box: Box) => sizeOf([box.title, ...box.lines], 20);
  const width = greatest(boxes.map((box) => sizeOfBox(box).width));
  const labelWidth = greatest(arrows.map(({ label }) => sizeOf([label], 4).width)) + 3 * GAP;
  const lefts = new Map<number, number>();
  let x = 0;
  for (const column of [...new Set(boxes.map((box) => placeOf(box).column))].sort(
    (a, b) => a - b,
  )) {
    lefts.set(column, x);
    x += width + labelWidth + LANE * columnLanes.countOf(column) + GAP;
  }
  const nodes = new Map<string, BoxNode>();
  const bottoms = new Map<number, number>();
  let y = 0;
  for (const row of [...new Set(boxes.map((box) => placeOf(box).row))].sort((a, b) => b - a)) {
    const tops = new Map<number, number>();
    for (const box of boxes.filter((each) => placeOf(each).row === row)) {
      const { column } = placeOf(box);
      const height = Math.max(sizeOfBox(box).height, SLOT * slots.countOf(box.id));
      const position = { x: lefts.get(column)!, y: tops.get(column) ?? y };
      nodes.set(box.id, { id: box.id, type: "box", position, width, height, data: { box } });
      tops.set(column, position.y + height + GAP / 2);
    }
    bottoms.set(row, greatest([...tops.values()]));
    y = bottoms.get(row)! + LANE * rowLanes.countOf(row) + GAP;
  }

  const endOf = (id: string, slot: number, lane: number) => {
    const { position, height = 0 } = nodes.get(id)!;
    const side = {
      x: position.x + width,
      y: position.y + (height * (slot + 0.5)) / slots.countOf(id),
    };
    return { side, turn: { x: side.x + labelWidth + LANE * lane, y: side.y } };
  };
  const edges = arrows.map(({ from, to, label }, i): RouteEdge => {
    const { fromSlot, fromLane, toSlot, toLane, rowLane } = ways[i]!;
    const [start, end] = [endOf(from, fromSlot, fromLane), endOf(to, toSlot, toLane)];
    const level = bottoms.get(places.get(from)!.row)! + LANE * (rowLane ?? 0);
    const across =
      rowLane === undefined ? [] : [start, end].map(({ turn }) => ({ x: turn.x, y: level }));
    return {
      id: String(i),
      type: "route",
      source: from,
      target: to,
      data: {
        points: [start.side, start.turn, ...across, end.turn, end.side],
        center: { x: end.side.x + (labelWidth + GAP) / 2, y: end.side.y },
        text: label,
      },
    };
  });
  return { nodes: [...nodes.values()], edges, height: y };
}
