// Lays a tree out as nested rectangles, each with an area in proportion to its size.

interface TreeRow {
  name: string;
  depth: number;
  size: number;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Tile extends TreeRow, Box {
  /** The index of its outermost ancestor that has siblings, for its colour. */
  branch: number;
}

interface Node extends TreeRow {
  children: Node[];
}

export const LABEL_HEIGHT = 18;
const MARGIN = 2;

function treeOf(rows: TreeRow[]): Node[] {
  const root: Node = { name: "", depth: -1, size: 0, children: [] };
  const open = [root];
  for (const row of rows) {
    while (open.at(-1)!.depth >= row.depth) open.pop();
    const node = { ...row, children: [] };
    open.at(-1)!.children.push(node);
    open.push(node);
  }
  return root.children;
}

const sumOf = (sizes: number[]) => sizes.reduce((sum, size) => sum + size, 0);

/** Halves the sizes by weight, again and again, across the longer side. */
function divide(sizes: number[], box: Box): Box[] {
  if (sizes.length <= 1) return sizes.map(() => box);
  const total = sumOf(sizes);
  let [count, first] = [1, sizes[0]!];
  while (count < sizes.length - 1 && first + sizes[count]! / 2 < total / 2)
    first += sizes[count++]!;
  const { x, y, width, height } = box;
  const share = first / total;
  const [near, far] =
    width >= height
      ? [
          { ...box, width: width * share },
          { ...box, x: x + width * share, width: width * (1 - share) },
        ]
      : [
          { ...box, height: height * share },
          { ...box, y: y + height * share, height: height * (1 - share) },
        ];
  return [...divide(sizes.slice(0, count), near), ...divide(sizes.slice(count), far)];
}

function place(nodes: Node[], whole: number, box: Box, branch?: number): Tile[] {
  const shown = nodes.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  const sizes = shown.map(({ size }) => size);
  // What the children leave is their parent's own logic, and stays empty.
  const rest = whole - sumOf(sizes);
  const boxes = divide(rest > 0 ? [...sizes, rest] : sizes, box);
  return shown.flatMap(({ children, ...row }, i) => {
    const own = boxes[i]!;
    const ownBranch = branch ?? (shown.length > 1 ? i : undefined);
    const inner = {
      x: own.x + MARGIN,
      y: own.y + LABEL_HEIGHT,
      width: own.width - 2 * MARGIN,
      height: own.height - LABEL_HEIGHT - MARGIN,
    };
    const hasRoom = inner.width > LABEL_HEIGHT && inner.height > LABEL_HEIGHT;
    return [
      { ...row, ...own, branch: ownBranch ?? 0 },
      ...(hasRoom ? place(children, row.size, inner, ownBranch) : []),
    ];
  });
}

/** A parent comes before its children, which lie inside it below its label. */
export const tilesOf = (rows: TreeRow[], width: number, height: number): Tile[] =>
  place(treeOf(rows), 0, { x: 0, y: 0, width, height });
