// Sends the files of one run: plan, create, write the pieces, finish.
import type { FileWithPath } from "react-dropzone";
import { api, isBusy } from "../api";
import type { Run } from "../gen/fabscope/v1/run_pb";

const FILES_PER_PLAN = 1000;
const PIECES_AT_ONCE = 3;

const pathOf = (file: FileWithPath) => (file.path ?? file.name).replace(/^\.?\//, "");
const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

async function plan(parent: string, files: FileWithPath[]) {
  const offered = files.map(async (file) => {
    const named = !pathOf(file).includes("/");
    // A run summary lists its files anywhere in it.
    const length = file.name.endsWith("run_summary") ? 1 << 20 : 4096;
    return { path: pathOf(file), named, head: await bytesOf(file.slice(0, length)) };
  });
  return api.planUpload({ parent, files: await Promise.all(offered) });
}

async function chooseFiles(parent: string, files: FileWithPath[]): Promise<FileWithPath[]> {
  let candidates = files;
  if (files.length > FILES_PER_PLAN) {
    const wanted = new Set<string>();
    for (let first = 0; first < files.length; first += FILES_PER_PLAN) {
      const batch = await plan(parent, files.slice(first, first + FILES_PER_PLAN));
      for (const file of batch.files) if (file.send || file.format) wanted.add(file.path);
      for (const path of batch.listedPaths) wanted.add(path);
    }
    candidates = files.filter((file) => wanted.has(pathOf(file)));
  }
  const answer = await plan(parent, candidates);
  if (!answer.refusal) return candidates.filter((_, i) => answer.files[i]?.send);
  const archive = files.length === 1 && /\.(zip|tar|tgz|gz|xz|zst)$/i.test(files[0]!.name);
  throw new Error(
    archive
      ? "The page does not open archives. Unpack it, or use `fabscope upload`."
      : answer.refusal,
  );
}

/** `onProgress` gets the share that is sent. */
export async function uploadRun(
  parent: string,
  test: string,
  offered: FileWithPath[],
  onProgress: (share: number) => void,
): Promise<Run> {
  const files = await chooseFiles(parent, offered);
  const upload = await api.createUpload({
    parent,
    requestId: crypto.getRandomValues(new BigUint64Array(2)).join("-"),
    spec: { test },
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
      const value = await bytesOf(file.slice(pieceIndex * size, (pieceIndex + 1) * size));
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
  for (;;) {
    try {
      return (await api.finishUpload({ name: upload.name })).run!;
    } catch (error) {
      // The server waits for a while before it says so.
      if (!isBusy(error)) throw error;
    }
  }
}
