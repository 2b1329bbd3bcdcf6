import type { ComponentType, JSX, ReactNode } from "react";
import { Link } from "wouter";
import { api, keepToken, keyOf, queryClient } from "../api";
import type { Token } from "../gen/fabscope/v1/token_pb";
import { setTheme, useTheme } from "../theme";
import { lastPart, linkTo, useParams, useTitle } from "../url";
import { Fallback } from "./Fallback";
import { NotFound } from "./NotFound";

export type View<Props> = [path: string, title: string, view: ComponentType<Props>];

export const viewAt = <Props,>(views: View<Props>[], path: string): ComponentType<Props> =>
  views.find((view) => view[0] === path)?.[2] ?? NotFound;

interface Tabs {
  /** The resource whose views they are. */
  of: string;
  current: string;
  views: [path: string, title: string, view: unknown][];
  /** The parameters that go along to another view. */
  kept?: string[];
  /** The paths of those that have nothing to show. */
  empty?: string[];
}

interface Props {
  title: string;
  /** The project above this page. */
  project?: string;
  tabs?: Tabs;
  children: ReactNode;
}

export function Page({ title, project, tabs, children }: Props): JSX.Element {
  const caller = queryClient.getQueryData<Token>(keyOf(api.getCaller, {}));
  const other = useTheme() === "dark" ? "light" : "dark";
  const params = useParams();
  const kept = Object.fromEntries(tabs?.kept?.map((name) => [name, params.get(name)]) ?? []);
  useTitle(tabs?.views.find(([path]) => path === tabs.current)?.[1], title);
  return (
    <>
      <header className="top">
        <div className="crumbs">
          <Link href="/">Fabscope</Link>
          {project && <Link href={linkTo(project)}>{lastPart(project)}</Link>}
          <h1>{title}</h1>
        </div>
        {tabs && (
          <nav aria-label="Views">
            {tabs.views.map(([view, label]) => (
              <Link
                key={view}
                href={linkTo(tabs.of, view, kept)}
                className={tabs.empty?.includes(view) ? "empty" : undefined}
                title={tabs.empty?.includes(view) ? "This run has no data for it" : undefined}
                aria-current={view === tabs.current ? "page" : undefined}
              >
                {label}
              </Link>
            ))}
          </nav>
        )}
        <button className="outline secondary" onClick={() => setTheme(other)}>
          {other === "dark" ? "Dark" : "Light"} theme
        </button>
        {Boolean(caller?.id) && (
          <button
            className="outline secondary"
            title={`Signed in as ${caller?.description}`}
            onClick={() => void keepToken("")}
          >
            Sign out
          </button>
        )}
      </header>
      <main>
        <Fallback address={location.href}>{children}</Fallback>
      </main>
    </>
  );
}
