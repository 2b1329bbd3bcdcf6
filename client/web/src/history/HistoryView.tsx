import type { JSX } from "react";
import { api, listSeries, useCall } from "../api";
import { optionsOf, SelectField } from "../components/Fields";
import { MetricPicker } from "../components/MetricPicker";
import { Loaded, Notice, Notices } from "../components/States";
import type { Series } from "../gen/fabscope/v1/history_pb";
import { metricText } from "../metricNames";
import type { ProjectProps } from "../project/TestField";
import { useParam, useParams } from "../url";
import { ChangeCard } from "./ChangeCard";
import { firstMetricToShow } from "./firstMetric";
import { JointChart } from "./JointChart";
import { ScopeFields, useScope } from "./ScopeFields";
import { TrendChart } from "./TrendChart";

const MAX_SUBJECTS = 12;
const MAX_CHARTS = 24;

function MetricHistory({
  project,
  test,
  known,
}: {
  project: string;
  test: string;
  known: Series[];
}) {
  const metrics = new Set(known.map((series) => series.metric));
  const [metric] = useParam("metric", firstMetricToShow(known));
  const [subject] = useParam("subject");
  const subjects = optionsOf(
    known.flatMap((series) => (series.metric === metric && series.subject) || []),
  );
  const scope = useScope(test);
  // The subjects of a large design together are too many to draw, or to send.
  const showsOne = subjects.length > MAX_SUBJECTS;
  const chosen = subject || (showsOne ? subjects[0]![0] : undefined);
  const origin = { metric, subject: chosen };
  const others = useParams().getAll("with");
  const query = useCall(api.getHistory, { parent: project, ...origin, scope });
  return (
    <>
      <SelectField
        param="metric"
        label="Metric"
        value={metric}
        clears={["subject"]}
        options={optionsOf(metrics)}
      />
      {subjects.length > 1 && (
        <SelectField
          param="subject"
          label="Subject"
          value={chosen ?? ""}
          options={showsOne ? subjects : [["", "All"], ...subjects]}
        />
      )}
      <ScopeFields project={project} test={test} />
      <MetricPicker param="with" label="Draw together with" known={known.map(metricText)} />
      <div className="below">
        {others.length > 0 && (
          <JointChart project={project} scope={scope} names={[metricText(origin), ...others]} />
        )}
        <Loaded query={query} what="the history">
          {(history) => (
            <>
              {history.series.length === 0 && (
                <Notice>No run matches. Change the filter, or choose another metric.</Notice>
              )}
              <div className="charts">
                {history.series.slice(0, MAX_CHARTS).map((series, i) => (
                  <TrendChart key={i} history={history} series={series} index={i} origin={origin} />
                ))}
              </div>
              {history.series.length > MAX_CHARTS && (
                <Notice>
                  These are the first of {history.series.length} series; a filter narrows them.
                </Notice>
              )}
              {history.changes.toReversed().map((change) => (
                <ChangeCard key={change.previousRun + change.run} change={change} origin={origin} />
              ))}
              <Notices texts={history.notes} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}

export function HistoryView({ project, tests }: ProjectProps): JSX.Element {
  const [test] = useParam("test", tests[0]);
  const query = useCall(listSeries, { parent: project, test });
  return (
    <div className="toolbar">
      <SelectField
        param="test"
        label="Test"
        value={test}
        clears={["metric", "subject", "with"]}
        options={optionsOf(tests.toSorted())}
      />
      <Loaded query={query} what="the metrics">
        {(pages) =>
          pages[0].series.length === 0 ? (
            <Notice>
              No run of this test has a metric. Choose another test, or upload with{" "}
              <code>--metric</code>.
            </Notice>
          ) : (
            <MetricHistory
              project={project}
              test={test}
              known={pages.flatMap((page) => page.series)}
            />
          )
        }
      </Loaded>
    </div>
  );
}
