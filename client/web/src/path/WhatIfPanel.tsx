// Sliders for a what-if. Their state is in the parameters `speed`, `units`, `transfers` and `overlap`.
import type { JSX } from "react";
import { api, useCall } from "../api";
import { optionsOf, SelectField, useSwitch } from "../components/Fields";
import { Loaded, Notice, Prose } from "../components/States";
import { counted } from "../format";
import { Bound, type TracedKernel } from "../gen/fabscope/v1/path_pb";
import { setParams, useParam, useParams } from "../url";
import { GainCurve } from "./GainCurve";
import { Remarks } from "./Remarks";
import { Slider } from "./Slider";

const FACTORS = [0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4, 6, 8, 16, 32, 64, 128];
const UNIT_COUNTS = Array.from({ length: 16 }, (_, i) => i + 1);

const factorText = (factor: number) => (factor === 1 ? "as measured" : `${factor} times as fast`);

/** A parameter that repeats as `KERNEL=NUMBER`. Setting nothing removes a kernel's entry. */
function useByKernel(
  param: string,
): [Map<string, number>, (kernel: string, value?: number) => void] {
  const entries = useParams()
    .getAll(param)
    .map((text): [string, number] => {
      const equals = text.lastIndexOf("=");
      return [text.slice(0, equals), Number(text.slice(equals + 1))];
    })
    .filter(([, value]) => value > 0);
  const set = (kernel: string, value?: number) => {
    const changed = entries.filter(([name]) => name !== kernel);
    if (value !== undefined) changed.push([kernel, value]);
    setParams({ [param]: changed.map((entry) => entry.join("=")) });
  };
  return [new Map(entries), set];
}

function Experiment({ run, kernels }: { run: string; kernels: TracedKernel[] }) {
  const [chosenName] = useParam("kernel");
  const kernel = kernels.find(({ name }) => name === chosenName) ?? kernels[0];
  const [speedUps, setSpeedUp] = useByKernel("speed");
  const [units, setUnits] = useByKernel("units");
  const [transfersText, setTransfers] = useParam("transfers", "1");
  const transferSpeedUp = Number(transfersText) || 1;
  const [overlap, overlapSwitch] = useSwitch("overlap", "Overlap transfers with compute");
  const query = useCall(
    api.getWhatIf,
    {
      run,
      speedUps: Object.fromEntries(speedUps),
      units: Object.fromEntries(
        [...units].map(([name, count]) => [name, Math.min(Math.round(count), 1e6)]),
      ),
      transferSpeedUp,
      overlap,
      curveKernel: kernel?.name,
    },
    { keep: true },
  );
  const others = [...new Set([...speedUps.keys(), ...units.keys()])].filter(
    (name) => name !== kernel?.name,
  );
  return (
    <>
      <div className="charts">
        <div>
          <div className="toolbar">
            {kernel && kernels.length > 1 && (
              <SelectField
                param="kernel"
                label="Kernel"
                value={kernel.name}
                options={optionsOf(kernels.map(({ name }) => name))}
              />
            )}
            {overlapSwitch}
            <button
              className="outline secondary"
              onClick={() =>
                setParams({ speed: null, units: null, transfers: null, overlap: null })
              }
            >
              Reset
            </button>
          </div>
          {kernel && (
            <div key={kernel.name}>
              <Slider
                label={`Speed of ${kernel.name}`}
                stops={FACTORS}
                value={speedUps.get(kernel.name) ?? 1}
                textOf={factorText}
                onChange={(factor) => setSpeedUp(kernel.name, factor === 1 ? undefined : factor)}
              />
              <Slider
                label={`Compute units of ${kernel.name}`}
                stops={[...new Set([...UNIT_COUNTS, kernel.units, 2 * kernel.units])].sort(
                  (a, b) => a - b,
                )}
                value={units.get(kernel.name) ?? kernel.units}
                textOf={(count) =>
                  counted(count, "unit") + (count === kernel.units ? ", as measured" : "")
                }
                onChange={(count) =>
                  setUnits(kernel.name, count === kernel.units ? undefined : count)
                }
              />
            </div>
          )}
          <Slider
            label="Speed of transfers"
            stops={FACTORS}
            value={transferSpeedUp}
            textOf={factorText}
            onChange={(factor) => setTransfers(String(factor))}
          />
          {others.length > 0 && <p className="quiet">Also changed: {others.join(", ")}.</p>}
        </div>
        {kernel && query.data && (
          <GainCurve answer={query.data} chosen={speedUps.get(kernel.name) ?? 1} />
        )}
      </div>
      <Loaded query={query} what="the prediction">
        {({ boundBy, text, assumptions }) => (
          <div className={query.isPlaceholderData ? "outdated" : undefined}>
            <Notice tone={boundBy === Bound.UNKNOWN ? "warning" : "plain"}>
              <Prose text={text} />
            </Notice>
            <Remarks title="Assumptions" texts={assumptions} />
          </div>
        )}
      </Loaded>
    </>
  );
}

export function WhatIfPanel({ run }: { run: string }): JSX.Element {
  return (
    <article aria-label="What if">
      <h2>What if</h2>
      <Loaded query={useCall(api.getWhatIf, { run })} what="the kernels">
        {({ kernels }) => <Experiment run={run} kernels={kernels} />}
      </Loaded>
    </article>
  );
}
