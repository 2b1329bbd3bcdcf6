import type { JSX } from "react";
import { api, useCall } from "../api";
import { CopyButton } from "../components/CopyButton";
import { Loaded } from "../components/States";
import { DeletedRuns } from "./DeletedRuns";
import { PolicyForm } from "./PolicyForm";
import { Webhooks } from "./Webhooks";

function Badge({ project }: { project: string }) {
  const address = `${location.origin}/${project}`;
  const markdown = `[![Fabscope](${address}/badge.svg)](${address})`;
  return (
    <section aria-label="Badge">
      <h2>Badge</h2>
      <img src={`/${project}/badge.svg`} alt="The project's status" /> <code>{markdown}</code>{" "}
      <CopyButton text={markdown} />
      <p className="quiet">Only those who may read the project can see it.</p>
    </section>
  );
}

export function SettingsView({ project }: { project: string }): JSX.Element {
  return (
    <>
      <Loaded query={useCall(api.getPolicy, { parent: project })} what="the policy">
        {(policy) => <PolicyForm key={policy.version} project={project} policy={policy} />}
      </Loaded>
      <Webhooks project={project} />
      <DeletedRuns project={project} />
      <Badge project={project} />
    </>
  );
}
