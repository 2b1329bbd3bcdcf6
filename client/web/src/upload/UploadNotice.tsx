import type { JSX } from "react";
import { Link } from "wouter";
import { errorText } from "../api";
import { Notice, Prose } from "../components/States";
import { counted, wordOf } from "../format";
import { RunStatus } from "../gen/fabscope/v1/run_pb";
import type { FinishUploadResponse } from "../gen/fabscope/v1/upload_pb";
import { lastPart, linkTo } from "../url";

export interface Attempt {
  id: number;
  project: string;
  /** How much is sent. */
  share: number;
  stored?: FinishUploadResponse;
  error?: unknown;
}

export function UploadNotice({
  attempt,
  onClose,
}: {
  attempt: Attempt;
  onClose: () => void;
}): JSX.Element {
  const { project, share, stored, error } = attempt;
  const close = (
    <button className="link" onClick={onClose}>
      Close
    </button>
  );
  if (error) {
    return (
      <Notice tone="bad">
        <b>Nothing was stored in {project}.</b> <Prose text={errorText(error)} /> {close}
      </Notice>
    );
  }
  if (!stored?.run) {
    return (
      <Notice>
        <label>
          {share < 1 ? "Sending the files…" : "The server is reading the run…"}
          <progress value={share < 1 ? share : undefined} />
        </label>
      </Notice>
    );
  }
  const { name, files, status } = stored.run;
  return (
    <Notice tone={status === RunStatus.OK ? "good" : "warning"}>
      {stored.alreadyStored ? "This run was stored already, as " : "Stored as "}
      <Link href={linkTo(name)} onClick={onClose}>
        {lastPart(name)}
      </Link>{" "}
      in {project}: {counted(files.length, "file")}, status {wordOf(RunStatus, status)}. {close}
    </Notice>
  );
}
