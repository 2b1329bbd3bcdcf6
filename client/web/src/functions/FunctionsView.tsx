import type { JSX } from "react";
import { api, useCall } from "../api";
import { Facts } from "../components/Facts";
import { optionsOf, SelectField } from "../components/Fields";
import { Loaded, Notice, Notices } from "../components/States";
import { numberText } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { useParam } from "../url";
import { FunctionCharts } from "./FunctionCharts";
import { CallTable, FlatProfile } from "./tables";

export function FunctionsView({ run: { name: run } }: { run: Run }): JSX.Element {
  const hottest = useCall(api.listFunctions, { run, pageSize: 1 });
  const [chosen] = useParam("profile");
  const name =
    chosen || (hottest.data?.functions[0]?.profile ?? hottest.data?.profiles[0]?.name ?? "");
  const top = useCall(
    api.listFunctions,
    hottest.data ? { run, query: { profile: name }, pageSize: 12 } : null,
  );
  return (
    <Loaded query={hottest.data ? top : hottest} what="the profile">
      {({ profiles, functions }) => {
        const profile = profiles.find((each) => each.name === name);
        if (!profile) return <Notice tone="bad">The run has no profile “{name}”.</Notice>;
        const { samples, samplesPerSecond = 0 } = profile;
        return (
          <>
            <div className="toolbar">
              {profiles.length > 1 && (
                <SelectField
                  param="profile"
                  label="Tile or program"
                  value={name}
                  clears={["function"]}
                  options={optionsOf(profiles.map((each) => each.name))}
                />
              )}
              <Facts
                facts={[
                  ["Profile", name],
                  ["Functions", numberText(profile.functionCount)],
                  [
                    "Samples",
                    samples !== undefined &&
                      `${numberText(samples)} at ${numberText(samplesPerSecond)} Hz`,
                  ],
                ]}
              />
            </div>
            <Notices tone="warning" texts={profile.caveats} />
            <FunctionCharts profile={profile} top={functions} />
            <FlatProfile run={run} profile={profile} />
            <CallTable run={run} profile={profile} />
          </>
        );
      }}
    </Loaded>
  );
}
