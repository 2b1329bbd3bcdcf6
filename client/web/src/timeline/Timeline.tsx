// The canvas with its track labels. What is selected, and what that means, is the caller's.
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type JSX } from "react";
import { Failure } from "../components/States";
import { momentText } from "../format";
import type { Span, Track } from "../gen/fabscope/v1/trace_pb";
import { useTheme } from "../theme";
import { useParams } from "../url";
import { mapped, SAME_AXIS, type Axis } from "./axis";
import { GESTURE_HELP, listenToGestures } from "./gestures";
import { HitTip } from "./HitTip";
import { useLinkedScroll } from "./linkedScroll";
import { paint } from "./paint";
import { fetchRows, type RowData } from "./rowData";
import { RowLabel } from "./RowLabel";
import { rowsBetween } from "./rows";
import {
  groupMarks,
  hitAt,
  RULER_HEIGHT,
  timeAt,
  type Hit,
  type Mark,
  type Scene,
  type Spot,
} from "./scene";
import { colorOfSpan, type Trace } from "./trace";
import { useRowInSight, useRows } from "./useRows";
import { ViewLoader, type Want } from "./ViewLoader";
import type { Stretch, Viewport } from "./viewport";

/** Of the spans in view that have one of the names, if there are any. */
export type FetchMarks = (names: string[], want: Want, signal: AbortSignal) => Promise<Mark[]>;

interface Props {
  trace: Trace;
  viewport: Viewport;
  label: string;
  /** Before the parameters `tracks`, `names`, `closed` and `scroll`. */
  prefix?: string;
  /** Of the window's height. */
  maxHeight: string;
  axis?: Axis;
  colorOf?: (track: Track, name: string) => string;
  marks?: Mark[];
  /** In place of `marks`, where they depend on the view. */
  fetchMarks?: FetchMarks;
  spot?: Spot;
  selected?: Span;
  arrows?: [Span, Span][];
  range?: Stretch;
  onSelect: (id: bigint | undefined) => void;
  /** Without it, a drag zooms to the range. */
  onRange?: (range: Stretch | undefined) => void;
}

export function Timeline(props: Props): JSX.Element {
  const { trace, viewport, prefix = "", colorOf = colorOfSpan, fetchMarks, selected, spot } = props;
  const params = useParams();
  const namePattern = params.get(`${prefix}names`) ?? "";
  const layout = useRows(trace, prefix);
  const { rows, closed, setClosed } = layout;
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

    const axisNow = () => latest.current.props.axis ?? SAME_AXIS;
    const sharedTimeAt = (x: number) => axisNow().toShared(timeAt(sceneNow(), x));
    const sceneNow = (): Scene => {
      const { selected, arrows = [], range, spot } = latest.current.props;
      const { toOwn } = axisNow();
      return {
        ...mapped(viewport, toOwn),
        cursor: viewport.cursor === undefined ? undefined : toOwn(viewport.cursor),
        width: canvas.clientWidth,
        height: canvas.clientHeight,
        scrollTop: labels.scrollTop,
        unit: trace.unit,
        rows: latest.current.rows,
        marks: markLoader?.data ?? latest.current.marks,
        data: rowLoader.data ?? new Map<number, RowData>(),
        range: dragged ? mapped(dragged, toOwn) : range,
        spot,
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
      const { start, end } = scene;
      const tracks = near.flatMap(({ track }) => track?.id ?? []);
      for (const loader of loaders) loader.want({ start, end, width: scene.width, tracks });
      canvas.ariaBusy = String(loaders.some(({ busy }) => busy));
      canvas.ariaDescription = `From ${momentText(scene.start, trace.unit)} to ${momentText(scene.end, trace.unit)}. ${GESTURE_HELP}`;
    };
    const redraw = (latest.current.redraw = () => void (frame ||= requestAnimationFrame(draw)));
    const onLoaded = () => {
      if (listening.signal.aborted) return;
      const failed = loaders.find(({ error }) => error);
      setFailure(failed && { error: failed.error, retry: failed.retry });
      redraw();
    };
    const names = namePattern ? [namePattern] : [];
    const rowLoader = new ViewLoader(
      (want, signal) => fetchRows(trace, names, colorOf, want, signal),
      onLoaded,
    );
    // Apart, since marks take longer, and the spans need not wait for them.
    const markLoader =
      fetchMarks &&
      new ViewLoader(
        async (want, signal) => groupMarks(await fetchMarks(names, want, signal)),
        onLoaded,
      );
    const loaders = markLoader ? [rowLoader, markLoader] : [rowLoader];

    const listening = new AbortController();
    labels.addEventListener("scroll", redraw, { signal: listening.signal });
    const unsubscribe = viewport.subscribe(redraw);
    const resizes = new ResizeObserver(redraw);
    resizes.observe(canvas);
    const stopGestures = listenToGestures(canvas, viewport, {
      timeAt: sharedTimeAt,
      hover: (point) => {
        const hit = point && hitAt(sceneNow(), point.x, point.y);
        const { left, top } = canvas.getBoundingClientRect();
        setHover(hit && { hit, x: left + point.x, y: top + point.y });
      },
      click: ({ x, y }) => {
        const hit = hitAt(sceneNow(), x, y);
        if (hit?.bucket === undefined) latest.current.props.onSelect(hit?.span?.id);
        else viewport.zoom(0.1, sharedTimeAt(x));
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
      for (const loader of loaders) loader.stop();
      cancelAnimationFrame(frame);
    };
  }, [trace, viewport, namePattern, colorOf, fetchMarks]);

  const subject = selected
    ? { key: String(selected.id), track: selected.track }
    : spot?.track === undefined
      ? undefined
      : { key: JSON.stringify(spot), track: spot.track };
  useRowInSight(subject, trace, layout, labelsRef, scrollAlone, prefix);

  const toggle = (key: string) =>
    setClosed(closed.includes(key) ? closed.filter((each) => each !== key) : [...closed, key]);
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
              <RowLabel
                key={`${row.track?.id} ${row.key}`}
                row={row}
                toggle={toggle}
                isMarked={row.track !== undefined && row.track.id === subject?.track}
              />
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
