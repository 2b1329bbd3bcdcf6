import { create } from "@bufbuild/protobuf";
import { expect, test } from "@playwright/test";
import { SignatureSchema } from "../../src/gen/fabscope/v1/upload_pb";
import { folderDistance, signatureMatcher } from "../../src/upload/signatures";

const match = signatureMatcher([
  create(SignatureSchema, { format: "binary", contentPatterns: ["^\\x80\\x00"] }),
  create(SignatureSchema, {
    format: "text",
    unlessNamePattern: "\\.md$",
    contentPatterns: ["^Title", "row"],
  }),
]);

test("a signature needs all its patterns, after any byte order mark", () => {
  expect(match("a", Buffer.from("\ufeffTitle\nrow"))?.format).toBe("text");
  expect(match("a", Buffer.from("\ufeffTitle\nrow", "utf16le"))?.format).toBe("text");
  expect(match("a", Uint8Array.of(0x80, 0))?.format).toBe("binary");
  expect(match("a", Buffer.from("Title"))).toBeUndefined();
  expect(match("a.MD", Buffer.from("Title\nrow"))).toBeUndefined();
});

test("a folder above is nearer than one below", () => {
  const from = "build/run/gmon.out";
  expect(
    ["build/run/a", "a", "build/run/x/a", "build/bin/a"].map((to) => folderDistance(from, to)),
  ).toEqual([0, 2, 100, 101]);
});
