// Finds the files of a run among those that were dropped. Of the others, the server learns nothing.
import type { FileWithPath } from "react-dropzone";
import { api } from "../api";
import type { PlanUploadResponse, Signature } from "../gen/fabscope/v1/upload_pb";
import { lastPart } from "../url";
import { folderDistance, SIGNATURE_BYTES, signatureMatcher } from "./signatures";

const FILES_AT_ONCE = 200;
const FILES_PER_PLAN = 1000;
const PACKED = /\.(zip|tar|tgz|gz|xz|zst|bz2)$/i;

interface Scanned {
  file: FileWithPath;
  signature: Signature | undefined;
}

export const pathOf = (file: FileWithPath): string =>
  (file.path ?? (file.webkitRelativePath || file.name)).replace(/^\.?\//, "");
const isNamed = (file: FileWithPath) => !pathOf(file).includes("/");

/** The browser refuses to read a file that has changed since it was chosen. */
export async function readPart(
  file: FileWithPath,
  start: number,
  end: number,
): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.slice(start, end).arrayBuffer());
  } catch {
    throw new Error(
      `\`${pathOf(file)}\` has changed or cannot be read, so nothing is stored. Drop the run again once its program has ended.`,
    );
  }
}

function inGroups<Item>(items: Item[], size: number): Item[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, i) => items.slice(i * size, (i + 1) * size));
}

async function scan(parent: string, files: FileWithPath[]): Promise<Scanned[]> {
  const match = signatureMatcher((await api.listSignatures({ parent })).signatures);
  const scanOne = async (file: FileWithPath) => {
    // One that cannot be read is then known by its name or its run summary, and fails if it is sent.
    const head = await readPart(file, 0, SIGNATURE_BYTES).catch(() => new Uint8Array());
    return { file, signature: match(file.name, head) };
  };
  const scanned: Scanned[] = [];
  for (const group of inGroups(files, FILES_AT_ONCE))
    scanned.push(...(await Promise.all(group.map(scanOne))));
  return scanned;
}

// No tool writes a hidden file, and that is where secrets are kept.
const isHidden = (file: FileWithPath) => /(^|\/)\./.test(pathOf(file));
const isInHiddenFolder = (file: FileWithPath) => /(^|\/)\..*\//.test(pathOf(file));

/** The files that go only beside one of another format. Of programs, only the nearest do. */
function companionsAmong(scanned: Scanned[]): Set<Scanned> {
  const candidates = scanned.filter(
    ({ file, signature }) => signature?.besideFormats.length && !isInHiddenFolder(file),
  );
  const companions = scanned.flatMap((partner) => {
    const format = partner.signature?.format;
    if (!format) return [];
    const own = candidates.filter(({ signature }) => signature?.besideFormats.includes(format));
    const distance = ({ file, signature }: Scanned) =>
      signature?.format === "elf" ? folderDistance(pathOf(partner.file), pathOf(file)) : 0;
    const least = own.reduce((sofar, each) => Math.min(sofar, distance(each)), Infinity);
    return own.filter((each) => distance(each) === least);
  });
  return new Set(companions);
}

function matching(scanned: Scanned[]): Scanned[] {
  const companions = companionsAmong(scanned);
  const chosen = scanned.filter((each) => {
    if (!each.signature) return false;
    if (isNamed(each.file)) return true;
    const { besideFormats, onlyIfNamed } = each.signature;
    return besideFormats.length > 0 ? companions.has(each) : !onlyIfNamed;
  });
  if (chosen.length > 0) return chosen;
  return scanned.filter(({ file, signature }) => signature?.orAlone && !isHidden(file));
}

async function plan(parent: string, offer: Scanned[], total: number): Promise<PlanUploadResponse> {
  const files = offer.map(async ({ file, signature }) => ({
    path: pathOf(file),
    named: isNamed(file),
    head: await readPart(file, 0, signature?.headBytes ?? SIGNATURE_BYTES),
  }));
  const withheldCount = BigInt(total - offer.length);
  return api.planUpload({ parent, files: await Promise.all(files), withheldCount });
}

/** Those that the server knows among the matching files, and those that a run summary lists. */
async function narrow(parent: string, scanned: Scanned[]): Promise<Scanned[]> {
  const known = new Set<string>();
  const listed = new Set<string>();
  for (const group of inGroups(matching(scanned), FILES_PER_PLAN)) {
    const answer = await plan(parent, group, scanned.length);
    for (const file of answer.files) if (file.send || file.format) known.add(file.path);
    for (const path of answer.listedPaths) listed.add(path.toLowerCase());
  }
  return scanned.filter(
    ({ file }) =>
      known.has(pathOf(file)) || (listed.has(pathOf(file).toLowerCase()) && !isHidden(file)),
  );
}

function refusePacked(parent: string, files: FileWithPath[]): void {
  const packed = files.find((file) => PACKED.test(file.name));
  if (!packed) return;
  const path = pathOf(packed);
  throw new Error(
    `The page cannot unpack \`${path}\`. Unpack it and drop the folder, or run \`fabscope upload ${path.split("/")[0]} --project ${lastPart(parent)}\`.`,
  );
}

export async function chooseFiles(parent: string, files: FileWithPath[]): Promise<FileWithPath[]> {
  // Files that were chosen one by one are all meant, while a folder may hold any archive.
  refusePacked(parent, files.filter(isNamed));
  const offer = await narrow(parent, await scan(parent, files));
  const answer = await plan(parent, offer, files.length);
  // Else the run would be stored as if a file that its summary lists were lost.
  refusePacked(
    parent,
    files.filter((file) => answer.listedPaths.includes(pathOf(file).replace(PACKED, ""))),
  );
  if (!answer.refusal) return offer.filter((_, i) => answer.files[i]?.send).map(({ file }) => file);
  refusePacked(parent, files);
  throw new Error(answer.refusal);
}
