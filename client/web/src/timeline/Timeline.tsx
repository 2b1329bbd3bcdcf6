// The canvas with its track labels. What is selected, and what that means, is the caller's.
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type JSX } from "react";
import { Failure } from "../components/States";
import { matchesPattern, momentText } from "../format";
import type { Span, Track } from "../gen/fabscope/v1/trace_pb";
import { useTheme } from "../theme";
import { setParams, useParams } from "../url";
import { GESTURE_HELP, listenToGestures } from "./gestures";
import { HitTip } from "./HitTip";
import { useLinkedScroll } from "./linkedScroll";
import { paint } from "./paint";
import { RowLabel } from "./RowLabel";
import { RowLoader } from "./RowLoader";
import { groupsOf, layOutRows, rowsBetween } from "./rows";
import { groupMarks, hitAt, RULER_HEIGHT, timeAt, type Hit, type Mark, type Scene } from "./scene";
import { colorOfSpan, type Trace } from "./trace";
import type { Stretch, Viewport } from "./viewport";

interface Props {
  trace: Trace;
  viewport: Viewport;
  label: string;
  /** Before the parameters `tracks`, `names`, `closed` and `scroll`. */
  prefix?: string;
  /** Of the window's height. */
  maxHeight: string;
  /** What to add to the viewport's times to get the trace's. */
  offset?: number;
  colorOf?: (track: Track, name: string) => string;
  marks?: Mark[];
  selected?: Span;
  arrows?: [Span, Span][];
  range?: Stretch;
  onSelect: (id: bigint | undefined) => void;
  /** Without it, a drag zooms to the range. */
  onRange?: (range: Stretch | undefined) => void;
}

export function Timeline(props: Props): JSX.Element {
  const { trace, viewport, prefix = "", colorOf = colorOfSpan, selected } = props;
  const params = useParams();
  const [trackPattern, namePattern] = [
    params.get(`${prefix}tracks`) ?? "",
    params.get(`${prefix}names`) ?? "",
  ];
  const closedText = JSON.stringify(params.getAll(`${prefix}closed`));
  const closed = useMemo(() => JSON.parse(closedText) as string[], [closedText]);
  const rows = useMemo(
    () =>
      layOutRows(
        trace.tracks.filter((track) => matchesPattern(track.path.join("/"), trackPattern)),
        closed,
      ),
    [trace, trackPattern, closed],
  );
  const marks = useMemo(() => groupMarks(props.marks), [props.marks]);
  const theme = useTheme();
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const labelsRef = useRef<HTMLDivElement>(null);
  const [hover, setHover] = useState<{ hit: Hit; x: number; y: number }>();
  const [failure, setFailure] = useState<{ error: unknown; retry: () => void }>();
  const [scrollTop, setScrollTop] = useState(Number(params.get(`${prefix}scroll`)) || 0);
  const scrollAlone = useLinkedScroll(labelsRef, viewport, `${prefix}scroll`);

  // The drawing loop reads these, and must not start again for each change.
  const latest = useRef({ props, rows, marks, theme, redraw: () => {} });
  useLayoutEffect(() => {
    Object.assign(latest.current, { props, rows, marks, theme });
    latest.current.redraw();
  }, [props, rows, marks, theme]);

  useEffect(() => {
    const [canvas, labels] = [canvasRef.current!, labelsRef.current!];
    const pen = canvas.getContext("2d", { alpha: false })!;
    let frame = 0;
    let dragged: Stretch | undefined;

    const sceneNow = (): Scene => {
      const { offset = 0, selected, arrows = [], range } = latest.current.props;
      return {
        start: viewport.start + offset,
        end: viewport.end + offset,
        cursor: viewport.cursor === undefined ? undefined : viewport.cursor + offset,
        width: canvas.clientWidth,
        height: canvas.clientHeight,
        scrollTop: labels.scrollTop,
        unit: trace.unit,
        rows: latest.current.rows,
        marks: latest.current.marks,
        data: loader.rows,
        range: dragged ? { start: dragged.start + offset, end: dragged.end + offset } : range,
        selected,
        arrows,
      };
    };
    const draw = () => {
      frame = 0;
      const scene = sceneNow();
      const [width, height] = [
        Math.round(scene.width * devicePixelRatio),
        Math.round(scene.height * devicePixelRatio),
      ];
      if (width === 0) return;
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      paint(pen, scene, latest.current.theme);
      const near = rowsBetween(
        scene.rows,
        scene.scrollTop - 50,
        scene.scrollTop + scene.height + 50,
      );
      loader.want({
        start: scene.start,
        end: scene.end,
        width: scene.width,
        tracks: near.flatMap(({ track }) => track?.id ?? []),
      });
      canvas.ariaBusy = String(loader.busy);
      canvas.ariaDescription = `From ${momentText(scene.start, trace.unit)} to ${momentText(scene.end, trace.unit)}. ${GESTURE_HELP}`;
    };
    const redraw = (latest.current.redraw = () => void (frame ||= requestAnimationFrame(draw)));
    const loader: RowLoader = new RowLoader(
      { run: trace.run, clock: trace.clock, namePattern, colorOf },
      () => {
        if (listening.signal.aborted) return;
        setFailure(loader.error ? { error: loader.error, retry: loader.retry } : undefined);
        redraw();
      },
    );

    const listening = new AbortController();
    labels.addEventListener("scroll", redraw, { signal: listening.signal });
    const unsubscribe = viewport.subscribe(redraw);
    const resizes = new ResizeObserver(redraw);
    resizes.observe(canvas);
    const stopGestures = listenToGestures(canvas, viewport, {
      hover: (point) => {
        const hit = point && hitAt(sceneNow(), point.x, point.y);
        const { left, top } = canvas.getBoundingClientRect();
        setHover(hit && { hit, x: left + point.x, y: top + point.y });
      },
      click: ({ x, y }) => {
        const hit = hitAt(sceneNow(), x, y);
        if (hit?.bucket === undefined) latest.current.props.onSelect(hit?.span?.id);
        else viewport.zoom(0.1, timeAt(sceneNow(), x) - (latest.current.props.offset ?? 0));
      },
      drag: (range, isDone) => {
        dragged = isDone ? undefined : range;
        if (isDone) (latest.current.props.onRange ?? viewport.show.bind(viewport))(range);
        redraw();
      },
      scroll: (pixels) => labels.scrollBy(0, pixels),
      escape: () => {
        latest.current.props.onSelect(undefined);
        latest.current.props.onRange?.(undefined);
      },
    });
    return () => {
      listening.abort();
      stopGestures();
      unsubscribe();
      resizes.disconnect();
      loader.stop();
      cancelAnimationFrame(frame);
    };
  }, [trace, viewport, namePattern, colorOf]);

  // A new selection opens its groups and scrolls to its row, once.
  const revealed = useRef<bigint>(undefined);
  useEffect(() => {
    const track = trace.tracks.find(({ id }) => id === selected?.track);
    if (!track || revealed.current === selected?.id) return;
    const row = rows.find((each) => each.track === track);
    if (!row)
      return setParams({
        [`${prefix}closed`]: closed.filter((key) => !groupsOf(track).includes(key)),
      });
    revealed.current = selected?.id;
    const labels = labelsRef.current!;
    const isSeen =
      row.top >= labels.scrollTop && row.top + row.height <= labels.scrollTop + labels.clientHeight;
    if (!isSeen) scrollAlone(row.top - labels.clientHeight / 2);
  }, [selected, rows, trace, closed, prefix, scrollAlone]);

  const toggle = (key: string) =>
    setParams({
      [`${prefix}closed`]: closed.includes(key)
        ? closed.filter((each) => each !== key)
        : [...closed, key],
    });
  const rowsHeight = rows.reduce((sum, row) => sum + row.height, 0);
  const ownTop = Math.min(scrollTop, rowsHeight);
  return (
    <>
      <div
        className="timeline"
        role="group"
        aria-label={props.label}
        style={{
          height: `clamp(5rem, ${rowsHeight + RULER_HEIGHT + 2}px, max(${props.maxHeight}, 12rem))`,
        }}
      >
        <div className="corner">{props.label}</div>
        <div
          className="labels"
          ref={labelsRef}
          tabIndex={0}
          onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        >
          <div style={{ height: rowsHeight }}>
            {rowsBetween(rows, ownTop - innerHeight, ownTop + 2 * innerHeight).map((row) => (
              <RowLabel key={`${row.track?.id} ${row.key}`} row={row} toggle={toggle} />
            ))}
          </div>
          {rows.length === 0 && <p className="quiet">No track matches.</p>}
        </div>
        <canvas
          ref={canvasRef}
          tabIndex={0}
          role="application"
          aria-label={`${props.label}: spans`}
          aria-busy
        />
        {trace.delayNote && (
          <span className="badge warning delayed" tabIndex={0}>
            Delayed capture
            <span className="tip" role="tooltip">
              {trace.delayNote}
            </span>
          </span>
        )}
        {hover && (
          <div
            className="floating"
            style={
              hover.x < innerWidth / 2
                ? { left: hover.x + 14, top: hover.y + 14 }
                : { right: innerWidth - hover.x + 8, top: hover.y + 14 }
            }
          >
            <HitTip hit={hover.hit} unit={trace.unit} />
          </div>
        )}
      </div>
      {failure && <Failure {...failure} />}
    </>
  );
}
