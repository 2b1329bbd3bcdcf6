// Sends the files of one run: plan, create, write the pieces, finish.
import type { FileWithPath } from "react-dropzone";
import { api, isBusy } from "../api";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { lastPart } from "../url";

const FILES_PER_PLAN = 1000;
const PIECES_AT_ONCE = 3;
const PACKED = /\.(zip|tar|tgz|gz|xz|zst|bz2)$/i;

const pathOf = (file: FileWithPath) => (file.path ?? file.name).replace(/^\.?\//, "");
const isNamed = (file: FileWithPath) => !pathOf(file).includes("/");
const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

async function plan(parent: string, files: FileWithPath[]) {
  const offered = files.map(async (file) => {
    // A run summary lists its files anywhere in it.
    const length = file.name.endsWith("run_summary") ? 1 << 20 : 4096;
    return { path: pathOf(file), named: isNamed(file), head: await bytesOf(file.slice(0, length)) };
  });
  return api.planUpload({ parent, files: await Promise.all(offered) });
}

function refusePacked(parent: string, files: FileWithPath[]): void {
  const packed = files.find((file) => PACKED.test(file.name));
  if (!packed) return;
  const path = pathOf(packed);
  throw new Error(
    `The page cannot unpack \`${path}\`. Unpack it and drop the folder, or run \`fabscope upload ${path.split("/")[0]} --project ${lastPart(parent)}\`.`,
  );
}

async function chooseFiles(parent: string, files: FileWithPath[]): Promise<FileWithPath[]> {
  // Files that were chosen one by one are all meant, while a folder may hold any archive.
  refusePacked(parent, files.filter(isNamed));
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
  // Else the run would be stored as if a file that its summary lists were lost.
  refusePacked(
    parent,
    files.filter((file) => answer.listedPaths.includes(pathOf(file).replace(PACKED, ""))),
  );
  if (!answer.refusal) return candidates.filter((_, i) => answer.files[i]?.send);
  refusePacked(parent, files);
  throw new Error(answer.refusal);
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
