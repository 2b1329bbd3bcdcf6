import "@picocss/pico/css/pico.blue.css";
import "@xyflow/react/dist/style.css";
import "./style.css";
import "./status/status.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Route, Switch } from "wouter";
import { queryClient } from "./api";
import { NotFound } from "./components/NotFound";
import { Page } from "./components/Page";
import { DiffPage } from "./diff/DiffPage";
import { RulePage } from "./guidance/RulePage";
import { HomePage } from "./project/HomePage";
import { ProjectPage } from "./project/ProjectPage";
import { RunPage } from "./run/RunPage";
import { SignedIn } from "./SignIn";
import { CheckPage } from "./status/CheckPage";
import { Uploads } from "./upload/Uploads";

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <SignedIn>
      <Uploads>
        <Switch>
          <Route path="/" component={HomePage} />
          <Route path="/rules/:id">{({ id }) => <RulePage id={id} />}</Route>
          <Route path="/projects/:project/diff">
            {({ project }) => <DiffPage project={`projects/${project}`} />}
          </Route>
          <Route path="/projects/:project/check">
            {({ project }) => <CheckPage project={`projects/${project}`} />}
          </Route>
          <Route path="/projects/:project/runs/:run/:view?">
            {({ project, run, view }) => (
              <RunPage name={`projects/${project}/runs/${run}`} view={view ?? ""} />
            )}
          </Route>
          <Route path="/projects/:project/:view?">
            {({ project, view }) => (
              <ProjectPage project={`projects/${project}`} view={view ?? ""} />
            )}
          </Route>
          <Route>
            <Page title="Not found">
              <NotFound />
            </Page>
          </Route>
        </Switch>
      </Uploads>
    </SignedIn>
  </QueryClientProvider>,
);
