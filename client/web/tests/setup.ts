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
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BIN, CORPUS, HOSTILE, SAMPLES, upload } from "./page";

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
  const npu = join(work, "npu");
  mkdirSync(npu);
  execFileSync(join(BIN, "fabscope-bench"), ["npu", "20", npu]);
  upload("array", "npu", npu);
  upload("array", "design", join(npu, "aie.mlir"));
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
  execFileSync(join(SAMPLES, "nightly.sh"), ["nightly"], {
    env: { ...process.env, FABSCOPE_BIN: BIN },
    stdio: "pipe",
  });
}

// By their names in the project `corpus`.
const CORPUS_RUNS = {
  mmult1: "xrt/ultra96-mmult-1-2020.1",
  mmult2: "xrt/ultra96-mmult-2-2020.1",
  facile1: "xrt/u55c-facile-1-2022.1",
  facile2: "xrt/u55c-facile-2-2022.1",
  motor: "xrt/edge-motor-model-all-traces-2022.2",
  board: "xrt/u200-conv-hw-2020.2",
  emulated: "xrt/u200-conv-hwemu-2020.2",
  power: "xrt/two-cards-power-reload-2022.2",
  core: "aie/npu1-vecscalar-core",
  memory: "aie/npu1-vecscalar-core-mem",
  matmul: "aie/npu-matmul-buffer-full",
  memtile: "aie/npu1-binary-core-memtile",
  unplaced: "aie/compile-unplaced-300-kernels",
};

// Synthetic: 20,000 short spans on each of three threads. From the middle on, the candidate's take
// twice as long, and its very last ten times.
function writeDenseTrace(path: string, isCandidate: boolean): string {
  const count = 20_000;
  const events = [1, 2, 3].flatMap((tid) => [
    { ph: "M", name: "thread_name", pid: 1, tid, args: { name: `worker ${tid}` } },
    ...Array.from({ length: count }, (_, i) => {
      const factor = !isCandidate || i < count / 2 ? 1 : i === count - 1 && tid === 3 ? 10 : 2;
      return { ph: "X", name: "step", pid: 1, tid, ts: 10 * i, dur: 4 * factor };
    }),
  ]);
  writeFileSync(path, JSON.stringify({ traceEvents: events }));
  return path;
}

function uploadPairs(work: string) {
  upload("pair", "dense-old", writeDenseTrace(join(work, "dense-old.json"), false));
  upload("pair", "dense-new", writeDenseTrace(join(work, "dense-new.json"), true));
  // The same steps, with a long pause in the middle of one run.
  const steps = (pause: number) =>
    ["a", "b", "c", "d"].map((name, i): [string, number, number] => [
      name,
      10 * i + (i > 1 ? pause : 0),
      5,
    ]);
  upload("pair", "steady", writeChromeTrace(join(work, "steady.json"), steps(0)));
  upload("pair", "paused", writeChromeTrace(join(work, "paused.json"), steps(300)));
  for (let run = 1; run <= 52; run++)
    upload("many", `r${run}`, "--metric", `a_ms=${run}`, "--label", "size=1");
  if (!CORPUS) return;
  for (const [name, path] of Object.entries(CORPUS_RUNS))
    upload("corpus", name, join(CORPUS, path));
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
    "--allow-webhook-host",
    "127.0.0.1",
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
    uploadPairs(folder);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
