// Sends the files of one run: plan, create, write the pieces, finish.
import type { FileWithPath } from "react-dropzone";
import { api, isBusy, reasonOf } from "../api";
import type { FinishUploadResponse } from "../gen/fabscope/v1/upload_pb";
import { chooseFiles, pathOf, readPart } from "./chooseFiles";

const PIECES_AT_ONCE = 3;

interface Destination {
  parent: string;
  test: string;
  /** Empty to name the run after its folder. */
  name: string;
}

/** Empty unless all files lie in one folder. */
function nameOfFolder(files: FileWithPath[]): string {
  const [folder = "", ...others] = new Set(
    files.map((file) => /^[^/]+(?=\/)/.exec(pathOf(file))?.[0]),
  );
  const name = folder
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[_.-]+/, "")
    .slice(0, 50);
  return others.length > 0 || name === "latest" ? "" : name;
}

/** `onProgress` gets the share that is sent. */
export async function uploadRun(
  { parent, test, name }: Destination,
  offered: FileWithPath[],
  onProgress: (share: number) => void,
): Promise<FinishUploadResponse> {
  const files = await chooseFiles(parent, offered);
  const sendAs = (runId: string) => sendRun(parent, { test, runId }, files, onProgress);
  const folder = nameOfFolder(offered);
  if (name || !folder) return sendAs(name);
  try {
    return await sendAs(folder);
  } catch (error) {
    if (reasonOf(error) !== "ERROR_REASON_NAME_TAKEN") throw error;
    // A folder is used again and again. The time tells its runs apart, and knows one that is sent twice.
    const written = files.reduce((latest, file) => Math.max(latest, file.lastModified), 0);
    return sendAs(`${folder}-${new Date(written).toISOString().slice(0, 19).replace(/[-:]/g, "")}`);
  }
}

async function sendRun(
  parent: string,
  spec: { test: string; runId: string },
  files: FileWithPath[],
  onProgress: (share: number) => void,
): Promise<FinishUploadResponse> {
  const upload = await api.createUpload({
    parent,
    requestId: crypto.getRandomValues(new BigUint64Array(2)).join("-"),
    spec,
    files: files.map((file) => ({ path: pathOf(file), sizeBytes: BigInt(file.size) })),
  });
  const size = upload.pieceSizeBytes;
  const pieces = files.flatMap((file, fileIndex) =>
    Array.from({ length: Math.ceil(file.size / size) }, (_, pieceIndex) => ({
      file,
      fileIndex,
      pieceIndex,
    })),
  );
  const waiting = pieces.values();
  let sent = 0;
  const send = async () => {
    for (const { file, fileIndex, pieceIndex } of waiting) {
      const value = await readPart(file, pieceIndex * size, (pieceIndex + 1) * size);
      await api.writePiece({
        upload: upload.name,
        fileIndex,
        pieceIndex,
        content: { case: "plain", value },
      });
      onProgress(++sent / pieces.length);
    }
  };
  await Promise.all(Array.from({ length: PIECES_AT_ONCE }, send));
  // A file may have changed after its last piece was read.
  for (const file of files) await readPart(file, 0, 1);
  for (;;) {
    try {
      return await api.finishUpload({ name: upload.name });
    } catch (error) {
      // The server waits for a while before it says so.
      if (!isBusy(error)) throw error;
    }
  }
}
