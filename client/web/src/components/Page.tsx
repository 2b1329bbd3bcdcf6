import type { JSX, ReactNode } from "react";
import { Link } from "wouter";
import { api, keepToken, keyOf, queryClient } from "../api";
import type { Token } from "../gen/fabscope/v1/token_pb";
import { setTheme, useTheme } from "../theme";
import { lastPart, linkTo, useTitle } from "../url";

export interface Tabs {
  /** The resource whose views they are. */
  of: string;
  current: string;
  titles: Record<string, string>;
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
  useTitle(...[tabs?.titles[tabs.current], title].filter((part) => part !== undefined));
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
            {Object.entries(tabs.titles).map(([view, label]) => (
              <Link
                key={view}
                href={linkTo(tabs.of, view)}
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
      <main>{children}</main>
    </>
  );
}
