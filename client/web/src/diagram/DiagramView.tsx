import { useMemo, type JSX } from "react";
import { api, useCall } from "../api";
import { Facts } from "../components/Facts";
import { useSwitch } from "../components/Fields";
import { Loaded, Notices } from "../components/States";
import { Tables } from "../components/Tables";
import type { Design, Diagram } from "../gen/fabscope/v1/diagram_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { GraphView } from "../graph/GraphView";
import { designGraph, type Shown } from "./designGraph";

function DesignView({
  diagram,
  design,
  unusedMemory,
  ports,
  figures,
  resources,
}: { diagram: Diagram; design: Design } & Shown) {
  const graph = useMemo(
    () => designGraph(diagram, design, { unusedMemory, ports, figures, resources }),
    [diagram, design, unusedMemory, ports, figures, resources],
  );
  return (
    <>
      <Facts
        facts={[
          ["Xclbin", design.xclbin],
          ["Platform", design.platform],
          ["Part", design.part],
          ["UUID", design.uuid],
          ["Link id", design.linkId],
        ]}
      />
      <GraphView
        graph={graph}
        label="System diagram"
        focus={design.computeUnits.map(({ name }) => `unit ${name}`)}
        choice={[unusedMemory, ports, figures, resources].join()}
        param={`design${diagram.designs.indexOf(design)}.view`}
      />
    </>
  );
}

export function DiagramView({ run }: { run: Run }): JSX.Element {
  const [unusedMemory, memorySwitch] = useSwitch("unused_memory", "Unused memory");
  const [ports, portSwitch] = useSwitch("ports", "Ports", true);
  const [figures, figureSwitch] = useSwitch("figures", "Profile figures", true);
  const [resources, resourceSwitch] = useSwitch("resources", "Resources");
  return (
    <Loaded query={useCall(api.getDiagram, { run: run.name })} what="the diagram">
      {(diagram) => (
        <>
          {diagram.designs.length > 0 && (
            <div className="toolbar">
              {[memorySwitch, portSwitch, figureSwitch, resourceSwitch]}
            </div>
          )}
          {diagram.designs.map((design, i) => (
            <DesignView
              key={i}
              diagram={diagram}
              design={design}
              {...{ unusedMemory, ports, figures, resources }}
            />
          ))}
          <Notices texts={diagram.notes} />
          <Tables tables={diagram.tables} />
        </>
      )}
    </Loaded>
  );
}
