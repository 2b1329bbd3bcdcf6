import type { JSX } from "react";
import { allPages, api, useCall, useChange } from "../api";
import { DataTable } from "../components/DataTable";
import { columnsOf, type Row } from "../components/grid";
import { Failure, Loaded } from "../components/States";
import { dateText } from "../format";
import { lastPart } from "../url";

const listDeletedRuns = allPages(api.listDeletedRuns);

export function DeletedRuns({ project }: { project: string }): JSX.Element {
  const restore = useChange(api.restoreRun);
  const runCell = (row: Row) => (
    <>
      {row.run}{" "}
      <button
        className="badge"
        aria-label={`Restore ${row.run}`}
        onClick={() => restore.mutate({ name: String(row.name), id: BigInt(row.id ?? 0) })}
      >
        Restore
      </button>
    </>
  );
  return (
    <>
      <Loaded query={useCall(listDeletedRuns, { parent: project })} what="the deleted runs">
        {(pages) => (
          <DataTable
            grid={{
              id: "deleted",
              title: "Deleted runs",
              columns: columnsOf("Run", "Test", "Deleted", "Kept until"),
              rows: pages
                .flatMap((page) => page.deletedRuns)
                .map(({ id, run, deleteTime, purgeTime }) => ({
                  id: String(id),
                  name: run?.name,
                  run: lastPart(run?.name ?? ""),
                  test: run?.test,
                  deleted: dateText(deleteTime),
                  "kept until": dateText(purgeTime),
                })),
            }}
            cell={(row, column) => (column === "run" ? runCell(row) : undefined)}
          />
        )}
      </Loaded>
      {restore.isError && <Failure error={restore.error} />}
    </>
  );
}
