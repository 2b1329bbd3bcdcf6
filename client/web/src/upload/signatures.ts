// Tells profiling files from others in the browser, by the rules in upload.proto.
import type { Signature } from "../gen/fabscope/v1/upload_pb";

/** How much of a file's start the patterns see. */
export const SIGNATURE_BYTES = 4096;

function textToMatch(head: Uint8Array): string {
  // TextDecoder's "latin1" is Windows-1252, which moves some bytes.
  const text = String.fromCharCode(...head.subarray(0, SIGNATURE_BYTES));
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(text);
  return isUtf16 ? text.slice(2).replaceAll("\0", "") : text.replace(/^\xef\xbb\xbf/, "");
}

/** The function finds the first signature that a file's name and start match. */
export function signatureMatcher(
  signatures: Signature[],
): (name: string, head: Uint8Array) => Signature | undefined {
  const compiled = signatures.map((signature) => ({
    signature,
    name: new RegExp(signature.namePattern, "i"),
    unlessName: signature.unlessNamePattern ? new RegExp(signature.unlessNamePattern, "i") : null,
    content: signature.contentPatterns.map(
      (pattern) => new RegExp(pattern, signature.ignoreCase ? "i" : ""),
    ),
  }));
  return (name, head) => {
    const text = textToMatch(head);
    return compiled.find(
      (each) =>
        each.name.test(name) &&
        !each.unlessName?.test(name) &&
        each.content.every((pattern) => pattern.test(text)),
    )?.signature;
  };
}

/** Between the folders of two files. As on the server, a step down counts for more than any way up. */
export function folderDistance(fromFile: string, toFile: string): number {
  const from = fromFile.split("/").slice(0, -1);
  const to = toFile.split("/").slice(0, -1);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return from.length - shared + 100 * (to.length - shared);
}
