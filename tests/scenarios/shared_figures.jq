# From the answers of all views about one run: each figure that several of them show.

# Of the first table with this id, which is the one that a reader takes.
def rows($id):
  [(.tables // [])[] | select(.id == $id)][0] // empty
  | (.columns | map(.id)) as $columns
  | .rows[] | [$columns, .] | transpose | map({key: .[0], value: .[1]}) | from_entries;

def figure($figure; $subject): select(. != null) | {$figure, subject: ($subject | ascii_downcase), value: tonumber};

# Some releases have several rows for one subject, of which other views show the sum.
def single(key): group_by(key)[] | select(length == 1)[0];

def of_summary:
  ([rows("compute_units")] | single(.compute_unit) | .compute_unit as $unit
    | (.utilization_pct | figure("use"; $unit)), (.calls | figure("calls"; $unit)), (.total_ms | figure("unit_ms"; $unit))),
  ([rows("kernels")] | single(.kernel) | .kernel as $kernel | .enqueues | figure("enqueues"; $kernel)),
  ([rows("host_transfers")] | single(.direction) | .direction as $way
    | (.transfers | figure("host_count"; $way)), (.mean_kb | figure("host_kb"; $way)), (.rate_mb_s | figure("host_rate"; $way))),
  ([rows("kernel_transfers")] | single([.port, .direction]) | "\(.port) \(.direction)" as $port
    | (.transfers | figure("port_count"; $port)), (.mean_kb | figure("port_kb"; $port))),
  (rows("tiles") | .tile as $tile | .lock_stall_pct | figure("lock_stall"; $tile)),
  # Guidance goes by the steady state, where the run has one.
  (([rows("tile_steady")] | select(length > 0)) // [rows("tiles")] | .[] | .tile as $tile
    | [.lock_stall_pct, .stream_stall_pct, .memory_stall_pct, .cascade_stall_pct] | max | figure("worst_stall"; $tile));

def of_metrics:
  .metrics[]? | .subject as $subject
  | {"cu.utilization_pct": "use", "cu.calls": "calls", "cu.total_ms": "unit_ms", "kernel.enqueues": "enqueues",
     "transfer.transfers": "host_count", "transfer.mean_kb": "host_kb", "transfer.rate_mb_s": "host_rate",
     "port.transfers": "port_count", "port.mean_kb": "port_kb", "tile.lock_stall_pct": "lock_stall"}[.name] as $figure
  | select($figure) | .value | figure($figure; $subject);

def traffic($kind; $subject):
  select(. != null)
  | (.transfers | figure($kind + "_count"; $subject)),
    (select(.bytes != null) | .bytes / .transfers / 1000 | figure($kind + "_kb"; $subject)),
    (.rateMbS | figure($kind + "_rate"; $subject));

def of_diagram:
  (.hostRead | traffic("host"; "read")), (.hostWritten | traffic("host"; "write")),
  (.designs[]?.computeUnits[] | .name as $unit
    | (.utilizationPct | figure("use"; $unit)), (.calls | figure("calls"; $unit)), (.totalMs | figure("unit_ms"; $unit)),
      (.ports[] | "\($unit)/\(.name)" as $port | (.read | traffic("port"; "\($port) read")), (.written | traffic("port"; "\($port) write"))));

def of_guidance:
  .results[]? | .subject as $subject
  | {CU_UTIL: ["use", $subject], UNUSED_CUS: ["calls", $subject],
     HOST_READ_TRANSFER_SIZE: ["host_kb", "read"], HOST_WRITE_TRANSFER_SIZE: ["host_kb", "write"],
     KERNEL_READ_TRANSFER_SIZE: ["port_kb", "\($subject) read"], KERNEL_WRITE_TRANSFER_SIZE: ["port_kb", "\($subject) write"],
     TILE_STALLS: ["worst_stall", ([$subject | scan("\\d+,\\d+")][0] // "")]}[.rule] as $key
  | select($key) | .actual | figure($key[0]; $key[1]);

[(.summary | of_summary | .view = "summary"),
 (.stalls | of_summary | .view = "stalls"),
 (.metrics | of_metrics | .view = "metrics"),
 (.diagram | of_diagram | .view = "diagram"),
 (.guidance | of_guidance | .view = "guidance")]
| group_by([.figure, .subject])[] | select(length > 1)
| {$run, figure: .[0].figure, subject: .[0].subject, views: map({view, value})}
