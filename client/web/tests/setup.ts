// Starts a real server, and uploads the runs that the tests look at.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { HOSTILE, SAMPLES } from "./page";

export const BIN = process.env.FABSCOPE_BIN ?? resolve("../../build/bin");

function upload(project: string, name: string, ...more: string[]) {
  const commit = more.includes("--commit") ? [] : ["--commit", ""];
  execFileSync(join(BIN, "fabscope"), [
    "upload",
    "--project",
    project,
    "--name",
    name,
    ...commit,
    ...more,
  ]);
}

// Each span is a name, a start and a duration in milliseconds, on each of 30 threads.
function writeChromeTrace(path: string, spans: [string, number, number][]): string {
  const events = Array.from({ length: 30 }, (_, tid) => [
    {
      ph: "M",
      name: "thread_name",
      pid: 1,
      tid,
      args: { name: `worker ${String(tid).padStart(2, "0")}` },
    },
    ...spans.map(([name, start, duration]) => ({
      ph: "X",
      name,
      pid: 1,
      tid,
      ts: 1000 * start,
      dur: 1000 * duration,
    })),
  ]);
  writeFileSync(path, JSON.stringify({ traceEvents: events.flat() }));
  return path;
}

function writeHostileRun(folder: string): string {
  const rename = (text: string) => text.replace(/\bfir(?=\b|_1)/g, HOSTILE);
  cpSync(join(SAMPLES, "fir-synthetic"), folder, { recursive: true });
  for (const file of readdirSync(folder)) {
    const text = rename(readFileSync(join(folder, file), "utf8"));
    const payload = (hex: string) =>
      Buffer.from(rename(Buffer.from(hex, "hex").toString())).toString("hex");
    writeFileSync(join(folder, file), text.replace(/[0-9a-f]{100,}/, payload));
  }
  cpSync(join(SAMPLES, "firmware"), folder, { recursive: true });
  execFileSync("objcopy", ["--redefine-sym", `fir=${HOSTILE}`, join(folder, "firmware.elf")]);
  return folder;
}

function uploadRuns(work: string) {
  upload("samples", "fir", join(SAMPLES, "fir-synthetic"), "--test", "fir", "--label", "board=u50");
  upload("samples", "firmware", join(SAMPLES, "firmware"), "--test", "firmware");
  upload("samples", "hang", join(SAMPLES, "hang-synthetic"), "--test", "hang");
  upload(
    "samples",
    "delayed",
    join(SAMPLES, "hang-synthetic"),
    "--test",
    "hang",
    "--delay",
    "iteration=90",
  );
  const chain = join(work, "chain");
  mkdirSync(chain);
  execFileSync(join(BIN, "fabscope-bench"), ["chain", "300", chain]);
  upload("samples", "chain", chain, "--test", "chain");
  // The same before it hangs, so that its diagnosis has no path.
  const vcd = join(chain, "synthetic.vcd");
  writeFileSync(vcd, readFileSync(vcd, "utf8").split("#288800\n")[0]!);
  upload("array", "early", chain);
  // A FIFO of 64 words, 600 iterations, and so 1,200 stalls.
  const long = join(work, "long.vcd");
  writeFileSync(
    long,
    execFileSync(join(BIN, "fabscope-bench"), ["vcd", "64", "600", "400000", "0"]),
  );
  upload("array", "long", long);
  upload(
    "hostile",
    "run",
    writeHostileRun(join(work, "hostile")),
    "--test",
    HOSTILE,
    "--metric",
    "=cmd_ms=1",
  );

  upload(
    "pair",
    "old",
    writeChromeTrace(join(work, "old.json"), [
      ["load", 0, 10],
      ["check", 10, 10],
      ["work", 20, 10],
      ["save", 90, 10],
    ]),
  );
  upload(
    "pair",
    "new",
    writeChromeTrace(join(work, "new.json"), [
      ["load", 0, 10],
      ["work", 20, 40],
      ["flush", 60, 10],
      ["save", 90, 10],
    ]),
  );
  for (let run = 1; run <= 14; run++) {
    const frameMs = (run <= 8 ? 40 : 46) + ((run * 7) % 10) / 10;
    upload(
      "video",
      `r${run}`,
      "--commit",
      `c${run}`,
      "--branch",
      "main",
      "--metric",
      `frame_ms[${HOSTILE}]=${frameMs}`,
    );
    const metrics = ["--metric", `frame_ms=${frameMs}`, "--metric", `fps=${1000 / frameMs}`];
    upload("branches", `r${run}`, "--commit", `c${run}`, "--branch", "topic", ...metrics);
  }
  upload("branches", "main", "--branch", "main", "--metric", "frame_ms=40");
}

export async function startServer() {
  const folder = mkdtempSync(join(tmpdir(), "fabscope-web-"));
  for (const name of ["FABSCOPE_DATABASE", "FABSCOPE_SPOOL", "FABSCOPE_TOKEN"])
    delete process.env[name];
  const flags = [
    "--data-dir",
    join(folder, "data"),
    "--grpc",
    "127.0.0.1:0",
    "--http",
    "127.0.0.1:0",
  ];
  const server = spawn(join(BIN, "fabscope-server"), flags, {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const [line] = (await Promise.race([
    once(createInterface(server.stdout), "line"),
    exited,
  ])) as unknown[];
  const [, grpc, http] = /^ready grpc=(\S+) http=(\S+)$/.exec(String(line)) ?? [];
  if (!grpc) throw new Error("The server did not start.");
  const stop = async () => {
    server.kill();
    await exited;
    rmSync(folder, { recursive: true });
  };
  return { folder, grpc, web: `http://${http}`, stop };
}

export default async function setUp() {
  const { folder, grpc, web, stop } = await startServer();
  Object.assign(process.env, { FABSCOPE_SERVER: grpc, FABSCOPE_WEB: web });
  try {
    uploadRuns(folder);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
