import type { JSX } from "react";
import { api, useCall } from "../api";
import { Facts } from "../components/Facts";
import { Page } from "../components/Page";
import { Loaded, Notice, Prose } from "../components/States";
import { numberText } from "../format";
import { useParam } from "../url";

export function RulePage({ id }: { id: string }): JSX.Element {
  const [project] = useParam("project");
  const parent = project && `projects/${project}`;
  const query = useCall(api.listRules, { parent, pageSize: 1000 });
  return (
    <Page title={id} project={parent}>
      <Loaded query={query} what="the rule">
        {({ rules }) => {
          const rule = rules.find((each) => each.id === id.toUpperCase());
          if (!rule)
            return (
              <Notice tone="bad">
                There is no such rule. <code>fabscope rules</code> lists them.
              </Notice>
            );
          return (
            <article className="prose">
              <h2>{rule.title}</h2>
              <Facts
                facts={[
                  ["Met if", rule.condition],
                  [
                    "Default",
                    rule.threshold !== rule.defaultThreshold &&
                      `${numberText(rule.defaultThreshold)} ${rule.unit}`,
                  ],
                  ["Muted", rule.muted && "in this project"],
                ]}
              />
              {rule.explanation.split("\n\n").map((paragraph, i) => (
                <p key={i}>
                  <Prose text={paragraph} />
                </p>
              ))}
              <p>
                <b>Fix:</b> <Prose text={rule.fix} />
              </p>
            </article>
          );
        }}
      </Loaded>
    </Page>
  );
}
