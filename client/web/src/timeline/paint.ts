// Draws a scene.
import { clipped, momentText, numberText } from "../format";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { COLORS, inkOn, type Theme } from "../theme";
import type { RowData } from "./rowData";
import { rowsBetween, type Row } from "./rows";
import {
  boxOf,
  RULER_HEIGHT,
  stretchOfSpan,
  xOf,
  yOf,
  type Box,
  type Mark,
  type Scene,
  type Spot,
} from "./scene";

type Pen = CanvasRenderingContext2D;

const INKS = {
  light: { paper: "#ffffff", band: "#f1f3f6", line: "#dfe3ea", text: "#2a3140" },
  dark: { paper: "#13171f", band: "#1c222d", line: "#2c3442", text: "#d5dae3" },
};
type Ink = (typeof INKS)[Theme];
const CHARACTER_WIDTH = 6.7;

function paintCounter(pen: Pen, scene: Scene, row: Row, data: RowData, ink: Ink) {
  const { times, lows, highs } = data.fetched.samples!;
  const [least, most] = [Math.min(0, ...lows), Math.max(0, ...highs)];
  pen.fillStyle = COLORS.sky;
  times.forEach((time, i) => {
    const box = boxOf(scene, row, { start: Number(time), end: Number(times[i + 1] ?? time) });
    const height = (box.height * (highs[i]! - least)) / (most - least || 1);
    pen.fillRect(box.x, box.y + box.height - height, Math.ceil(box.width), height);
  });
  const label = `up to ${numberText(most)} ${row.track!.unit}`;
  pen.fillStyle = ink.paper;
  pen.fillRect(2, yOf(scene, row) + 2, label.length * CHARACTER_WIDTH + 4, 14);
  pen.fillStyle = ink.text;
  pen.fillText(label, 4, yOf(scene, row) + 9);
}

function paintSpans(pen: Pen, scene: Scene, row: Row, data: RowData) {
  if (data.strip) {
    pen.drawImage(
      data.strip,
      xOf(scene, data.start),
      yOf(scene, row) + 1,
      xOf(scene, data.end) - xOf(scene, data.start),
      row.height - 3,
    );
  }
  const marks = scene.marks.get(row.track!.id);
  const painted = new Set<Mark>();
  for (const span of data.spans) {
    if (span.end < scene.start || span.start > scene.end) continue;
    const mark = marks?.byId.get(span.id);
    if (mark) painted.add(mark);
    const color = mark?.color ?? span.color;
    const { x, y, width, height } = boxOf(scene, row, span, span.lane, data.lanes);
    pen.fillStyle = color;
    // The gap tells two spans that touch from one.
    pen.fillRect(
      x,
      y,
      width > 3 ? width - 1 : span.start === span.end ? 2 : width,
      height > 4 ? height - 1 : height,
    );
    const left = Math.max(x, 0) + 3;
    const room = Math.floor((x + width - left - 2) / CHARACTER_WIDTH);
    if (room < 3 || height < 9.5) continue;
    pen.fillStyle = inkOn(color);
    pen.fillText(clipped(span.name, room), left, y + height / 2);
  }
  for (const mark of marks?.all ?? []) {
    if (painted.has(mark) || mark.end < scene.start || mark.start > scene.end) continue;
    const { x, y, width, height } = boxOf(scene, row, mark);
    const filled = Math.max(height * (mark.share ?? 1), 4);
    pen.fillStyle = mark.color;
    pen.fillRect(x, y + height - filled, width, filled);
  }
}

function boxOfSpan(scene: Scene, span: Span): Box | undefined {
  const row = scene.rows.find(({ track }) => track?.id === span.track);
  const data = scene.data.get(span.track);
  const drawn = data?.spans.find(({ id }) => id === span.id);
  return row && boxOf(scene, row, stretchOfSpan(span), drawn?.lane, drawn && data?.lanes);
}

function paintArrow(pen: Pen, from: Box, to: Box) {
  const [x1, y1, x2, y2] = [
    from.x + from.width,
    from.y + from.height / 2,
    to.x,
    to.y + to.height / 2,
  ];
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.bezierCurveTo(x1 + 30, y1, x2 - 35, y2, x2 - 6, y2);
  pen.stroke();
  pen.fill(new Path2D(`M${x2} ${y2} l-8 -4 v8 z`));
}

function paintSpot(pen: Pen, scene: Scene, spot: Spot) {
  const row = scene.rows.find(({ track }) => track && track.id === spot.track);
  const box = boxOf(scene, row ?? scene.rows[0]!, spot);
  pen.fillStyle = `${COLORS.yellow}30`;
  pen.fillRect(box.x, 0, box.width, scene.height);
  if (row) pen.strokeRect(box.x - 2, box.y - 1, box.width + 4, box.height + 2);
}

function ticksOf(scene: Scene): { step: number; times: number[] } {
  const least = Math.max(((scene.end - scene.start) * 130) / scene.width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least)!;
  const first = Math.ceil(scene.start / step);
  return {
    step,
    times: Array.from(
      { length: Math.floor(scene.end / step) - first + 1 },
      (_, i) => (first + i) * step,
    ),
  };
}

export function paint(pen: Pen, scene: Scene, theme: Theme): void {
  const ink = INKS[theme];
  const fill = (color: string, x: number, y: number, width: number, height: number) => {
    pen.fillStyle = color;
    pen.fillRect(x, y, width, height);
  };
  pen.font = "11px ui-monospace, monospace";
  pen.textBaseline = "middle";
  pen.imageSmoothingEnabled = false;
  fill(ink.paper, 0, 0, scene.width, scene.height);
  const { step, times } = ticksOf(scene);
  for (const time of times) fill(ink.line, Math.round(xOf(scene, time)), 0, 1, scene.height);
  for (const row of rowsBetween(scene.rows, scene.scrollTop, scene.scrollTop + scene.height)) {
    if (!row.track) fill(ink.band, 0, yOf(scene, row), scene.width, row.height);
    fill(ink.line, 0, yOf(scene, row) + row.height - 1, scene.width, 1);
    const data = row.track && scene.data.get(row.track.id);
    if (data?.fetched.samples) paintCounter(pen, scene, row, data, ink);
    else if (data) paintSpans(pen, scene, row, data);
  }

  pen.strokeStyle = pen.fillStyle = ink.text;
  pen.lineWidth = 1.5;
  for (const [from, to] of scene.arrows.map((ends) => ends.map((span) => boxOfSpan(scene, span)))) {
    if (from && to) paintArrow(pen, from, to);
  }
  const selected = scene.selected && boxOfSpan(scene, scene.selected);
  pen.lineWidth = 2;
  if (scene.spot && scene.rows.length > 0) paintSpot(pen, scene, scene.spot);
  if (selected) pen.strokeRect(selected.x - 1, selected.y, selected.width + 1, selected.height);

  fill(ink.band, 0, 0, scene.width, RULER_HEIGHT);
  if (scene.range) {
    const [left, right] = [
      Math.max(xOf(scene, scene.range.start), -1),
      Math.min(xOf(scene, scene.range.end), scene.width + 1),
    ];
    if (right > left) fill(`${COLORS.sky}40`, left, 0, right - left, scene.height);
  }
  pen.fillStyle = ink.text;
  const reach = Math.max(Math.abs(scene.start), Math.abs(scene.end));
  for (const time of times) {
    const label = momentText(time, scene.unit, step, reach);
    const x = Math.round(xOf(scene, time));
    pen.fillRect(x, RULER_HEIGHT - 8, 1, 8);
    if (x + 4 + label.length * CHARACTER_WIDTH < scene.width)
      pen.fillText(label, x + 4, RULER_HEIGHT / 2);
  }
  if (scene.cursor !== undefined)
    pen.fillRect(Math.round(xOf(scene, scene.cursor)), RULER_HEIGHT, 1, scene.height);
}
