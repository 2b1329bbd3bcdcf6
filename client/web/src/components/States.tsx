// What a view shows while it waits, when it has nothing, and when something is wrong.
import type { UseQueryResult } from "@tanstack/react-query";
import { Fragment, type JSX, type ReactNode } from "react";
import { errorText, lacksData } from "../api";
import { Effect } from "../gen/fabscope/v1/diff_pb";

export type Tone = "bad" | "warning" | "good" | "plain";

// So that colour is never the only sign.
export const SIGNS: Record<Tone, string> = { bad: "✕", warning: "!", good: "✓", plain: "i" };

export function Notice({
  tone = "plain",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): JSX.Element {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <span className="sign" aria-hidden>
        {SIGNS[tone]}
      </span>
      <div>{children}</div>
    </div>
  );
}

/** The server's sentences mark code with backticks. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text
        .split("`")
        .map((part, i) =>
          i % 2 ? <code key={i}>{part}</code> : <Fragment key={i}>{part}</Fragment>,
        )}
    </>
  );
}

export function Notices({ tone, texts }: { tone?: Tone; texts: string[] }): JSX.Element {
  return (
    <>
      {texts.map((text, i) => (
        <Notice key={i} tone={tone}>
          <Prose text={text} />
        </Notice>
      ))}
    </>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }): JSX.Element {
  return (
    <Notice tone={lacksData(error) ? "plain" : "bad"}>
      <Prose text={errorText(error)} />{" "}
      {retry && !lacksData(error) && (
        <button className="link" onClick={() => void retry()}>
          Try again
        </button>
      )}
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  /** Such as "the summary". */
  what: string;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  if (query.isError) return <Failure error={query.error} retry={query.refetch} />;
  return query.isPending ? <p aria-busy>Loading {what}…</p> : children(query.data);
}

export const toneOf = (effect: Effect): Tone =>
  effect === Effect.REGRESSION ? "bad" : effect === Effect.IMPROVEMENT ? "good" : "plain";
