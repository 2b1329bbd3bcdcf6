// The server's public API, through generated Connect clients.
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import {
  keepPreviousData,
  QueryClient,
  useQuery,
  type UseQueryResult,
} from "@tanstack/react-query";
import { DiagramService } from "./gen/fabscope/v1/diagram_pb";
import { DiffService } from "./gen/fabscope/v1/diff_pb";
import { FunctionService } from "./gen/fabscope/v1/function_pb";
import { GuidanceService } from "./gen/fabscope/v1/guidance_pb";
import { HistoryService } from "./gen/fabscope/v1/history_pb";
import { RunService } from "./gen/fabscope/v1/run_pb";
import { StallService } from "./gen/fabscope/v1/stall_pb";
import { SummaryService } from "./gen/fabscope/v1/summary_pb";
import { TimelineService } from "./gen/fabscope/v1/timeline_pb";
import { UploadService } from "./gen/fabscope/v1/upload_pb";

const transport = createConnectTransport({ baseUrl: "/", useBinaryFormat: true });

export const api = {
  ...createClient(DiagramService, transport),
  ...createClient(DiffService, transport),
  ...createClient(FunctionService, transport),
  ...createClient(GuidanceService, transport),
  ...createClient(HistoryService, transport),
  ...createClient(RunService, transport),
  ...createClient(StallService, transport),
  ...createClient(SummaryService, transport),
  ...createClient(TimelineService, transport),
  ...createClient(UploadService, transport),
};

const withBigInts = (_: string, value: unknown) =>
  typeof value === "bigint" ? String(value) : value;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      queryKeyHashFn: (key) => JSON.stringify(key, withBigInts),
      // The server is often on this very machine, so being offline is no reason to wait.
      networkMode: "always",
      retry: false,
      refetchOnWindowFocus: false,
      structuralSharing: false,
      staleTime: 10_000,
      gcTime: 60_000,
    },
    mutations: { networkMode: "always" },
  },
});

export type Method<Request, Response> = (
  request: Request,
  options: { signal?: AbortSignal },
) => Promise<Response>;

const methodIds = new Map<unknown, number>();

/**
 * Calls `method`, again whenever the request changes, and not at all for null. With `keep`, the last
 * answer stays on the screen until the next has come.
 */
export function useCall<Request, Response>(
  method: Method<Request, Response>,
  request: NoInfer<Request> | null,
  { keep = false } = {},
): UseQueryResult<Response> {
  if (!methodIds.has(method)) methodIds.set(method, methodIds.size);
  return useQuery({
    queryKey: [methodIds.get(method), request],
    queryFn: ({ signal }) => method(request as Request, { signal }),
    enabled: request !== null,
    placeholderData: keep && request !== null ? keepPreviousData : undefined,
  });
}

/** Makes a list method return all of its pages. */
export function allPages<Request extends object, Response extends { nextPageToken: string }>(
  method: Method<Request, Response>,
): Method<Request, [Response, ...Response[]]> {
  return async (request, options) => {
    const ask = (pageToken: string) => method({ pageSize: 1000, ...request, pageToken }, options);
    let page = await ask("");
    const pages: [Response, ...Response[]] = [page];
    while (page.nextPageToken) pages.push((page = await ask(page.nextPageToken)));
    return pages;
  };
}

export const listProjects = allPages(api.listProjects);
export const listTests = allPages(api.listTests);
export const listTracks = allPages(api.listTracks);

/** The run lacks what the question needs, which is no fault. */
export function lacksData(error: unknown): boolean {
  return ConnectError.from(error).code === Code.FailedPrecondition;
}

export function errorText(error: unknown): string {
  const { cause, rawMessage } = ConnectError.from(error);
  if (cause instanceof TypeError) return "The server cannot be reached. Check that it is running.";
  return rawMessage.charAt(0).toUpperCase() + rawMessage.slice(1);
}

/** Where a browser can save what a streaming method sends. */
export function downloadLink(method: string, request: object): string {
  const query = new URLSearchParams({ encoding: "json", message: JSON.stringify(request) });
  return `/fabscope.v1.${method}?${query}`;
}
