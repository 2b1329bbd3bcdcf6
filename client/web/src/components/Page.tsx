import type { JSX, ReactNode } from "react";
import { Link } from "wouter";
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
      </header>
      <main>{children}</main>
    </>
  );
}
