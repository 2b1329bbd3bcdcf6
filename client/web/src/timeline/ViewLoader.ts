// Keeps what is on the screen fetched, and nothing else.
import type { Stretch } from "./viewport";

// Of the view, on either side, so that a pan shows data at once.
const MARGIN = 0.25;
// While the view moves, the last answer is stretched, and the time goes to drawing.
const PAUSE_MS = 120;

export interface Want extends Stretch {
  width: number;
  tracks: number[];
}

export const pixelsOf = ({ width }: Want): number => Math.min(Math.ceil(width), 10_000);

type Fetch<Data> = (want: Want, signal: AbortSignal) => Promise<Data>;

export class ViewLoader<Data> {
  data: Data | undefined;
  error: unknown;
  busy = false;
  private wanted: Want | undefined;
  private asked: Want | undefined;
  private readonly abort = new AbortController();

  constructor(
    private readonly fetch: Fetch<Data>,
    private readonly onChange: () => void,
  ) {}

  /** May be called with every frame. One request is under way at a time. */
  want(want: Want): void {
    this.wanted = want;
    if (!this.busy && !this.isServed(want)) void this.load();
  }

  stop(): void {
    this.abort.abort();
  }

  retry = (): void => {
    this.asked = this.error = undefined;
    this.onChange();
  };

  private isServed({ start, end, width, tracks }: Want): boolean {
    const asked = this.asked;
    if (tracks.length === 0 || width <= 0) return true;
    if (!asked || start < asked.start || end > asked.end) return false;
    const scale = (end - start) / width / ((asked.end - asked.start) / asked.width);
    return Math.abs(scale - 1) < 0.02 && tracks.every((track) => asked.tracks.includes(track));
  }

  private async load(): Promise<void> {
    this.busy = true;
    while (this.wanted && !this.isServed(this.wanted) && !this.abort.signal.aborted) {
      const { start, end, width, tracks } = this.wanted;
      const margin = MARGIN * (end - start);
      this.asked = {
        start: start - margin,
        end: end + margin,
        width: width * (1 + 2 * MARGIN),
        tracks,
      };
      try {
        this.data = await this.fetch(this.asked, this.abort.signal);
        this.error = undefined;
      } catch (error) {
        this.error = error;
      }
      this.onChange();
      await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    }
    this.busy = false;
    this.onChange();
  }
}
