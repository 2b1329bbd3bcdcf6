// Sends the files of one run: plan, create, write the pieces, finish.
import type { FileWithPath } from "react-dropzone";
import { api, isBusy } from "../api";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { chooseFiles, pathOf, readPart } from "./chooseFiles";

const PIECES_AT_ONCE = 3;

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
      return (await api.finishUpload({ name: upload.name })).run!;
    } catch (error) {
      // The server waits for a while before it says so.
      if (!isBusy(error)) throw error;
    }
  }
}
