// All state of a view lives in its address.
import { useEffect } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

export type Params = Record<string, string | number | bigint | string[] | null | undefined>;

function withParams(search: string, changes: Params): string {
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    params.delete(name);
    for (const each of [value ?? []].flat()) if (each !== "") params.append(name, String(each));
  }
  const text = params.toString();
  return text && `?${text}`;
}

/** Empty values are removed. It replaces the entry, as suits a zoom or a selection. */
export function setParams(changes: Params, { replace = true } = {}): void {
  const search = withParams(location.search, changes);
  if (search !== location.search) navigate(location.pathname + search, { replace });
}

/** For a choice of what to look at, which Back undoes. */
export const pushParams = (changes: Params): void => setParams(changes, { replace: false });

export function useParams(): URLSearchParams {
  return new URLSearchParams(useSearch());
}

export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  return [
    useParams().get(name) ?? fallback,
    (value) => setParams({ [name]: value === fallback ? "" : value }),
  ];
}

export function useIdParam(name: string): bigint | undefined {
  const [text] = useParam(name);
  return /^\d{1,18}$/.test(text) ? BigInt(text) : undefined;
}

/** `resource` is a project's or a run's full name. */
export function linkTo(resource: string, view = "", params: Params = {}): string {
  return `/${resource}${view && `/${view}`}${withParams("", params)}`;
}

export const lastPart = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
export const projectOf = (run: string): string => run.split("/", 2).join("/");

/** The base is `R` in the candidate's project, or else its full name. */
export function diffLink(base: string, candidate: string, params: Params = {}): string {
  const project = projectOf(candidate);
  return linkTo(project, "diff", {
    base: projectOf(base) === project ? lastPart(base) : base,
    candidate: lastPart(candidate),
    ...params,
  });
}

/** The page of the run's commit, or of the run alone if it has none. */
export function checkLink({ name, commit }: { name: string; commit: string }): string {
  return linkTo(projectOf(name), "check", commit ? { commit } : { run: lastPart(name) });
}

export function useTitle(...parts: (string | undefined)[]): void {
  const title = [...parts, "Fabscope"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
}
