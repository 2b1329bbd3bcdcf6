// The server's public API, through generated Connect clients.
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import {
  keepPreviousData,
  QueryClient,
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { BuildService } from "./gen/fabscope/v1/build_pb";
import { CheckService } from "./gen/fabscope/v1/check_pb";
import { DashboardService } from "./gen/fabscope/v1/dashboard_pb";
import { DiagramService } from "./gen/fabscope/v1/diagram_pb";
import { DiffService } from "./gen/fabscope/v1/diff_pb";
import { FunctionService } from "./gen/fabscope/v1/function_pb";
import { GuidanceService } from "./gen/fabscope/v1/guidance_pb";
import { HistoryService } from "./gen/fabscope/v1/history_pb";
import { PathService } from "./gen/fabscope/v1/path_pb";
import { PolicyService } from "./gen/fabscope/v1/policy_pb";
import { QueryService } from "./gen/fabscope/v1/query_pb";
import { RunService } from "./gen/fabscope/v1/run_pb";
import { StallService } from "./gen/fabscope/v1/stall_pb";
import { SummaryService } from "./gen/fabscope/v1/summary_pb";
import { TimelineService } from "./gen/fabscope/v1/timeline_pb";
import { TokenService } from "./gen/fabscope/v1/token_pb";
import { UploadService } from "./gen/fabscope/v1/upload_pb";
import { WebhookService } from "./gen/fabscope/v1/webhook_pb";

const transport = createConnectTransport({ baseUrl: "/", useBinaryFormat: true });

export const api = {
  ...createClient(BuildService, transport),
  ...createClient(CheckService, transport),
  ...createClient(DashboardService, transport),
  ...createClient(DiagramService, transport),
  ...createClient(DiffService, transport),
  ...createClient(FunctionService, transport),
  ...createClient(GuidanceService, transport),
  ...createClient(HistoryService, transport),
  ...createClient(PathService, transport),
  ...createClient(PolicyService, transport),
  ...createClient(QueryService, transport),
  ...createClient(RunService, transport),
  ...createClient(StallService, transport),
  ...createClient(SummaryService, transport),
  ...createClient(TimelineService, transport),
  ...createClient(TokenService, transport),
  ...createClient(UploadService, transport),
  ...createClient(WebhookService, transport),
};

export const reasonOf = (error: unknown): string | null =>
  ConnectError.from(error).metadata.get("fabscope-reason");

export const isBusy = (error: unknown): boolean => reasonOf(error) === "ERROR_REASON_BUSY";

/** Has the server keep the token in a cookie, or forget it if it is empty, and loads the page again. */
export async function keepToken(secret: string): Promise<void> {
  await fetch("/sign-in", {
    method: "POST",
    headers: secret ? { authorization: `Bearer ${secret}` } : {},
  });
  location.reload();
}

const withBigInts = (_: string, value: unknown) =>
  typeof value === "bigint" ? String(value) : value;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      queryKeyHashFn: (key) => JSON.stringify(key, withBigInts),
      // The server is often on this very machine, so being offline is no reason to wait.
      networkMode: "always",
      retry: (failures, error) => failures < 5 && isBusy(error),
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

export function keyOf(method: unknown, request: unknown): unknown[] {
  if (!methodIds.has(method)) methodIds.set(method, methodIds.size);
  return [methodIds.get(method), request];
}

/**
 * Calls `method`, again whenever the request changes, and not at all for null. With `keep`, the last
 * answer stays on the screen until the next has come. With `everyMs`, it asks again so often.
 */
export function useCall<Request, Response>(
  method: Method<Request, Response>,
  request: NoInfer<Request> | null,
  { keep = false, everyMs = 0 } = {},
): UseQueryResult<Response> {
  return useQuery({
    queryKey: keyOf(method, request),
    queryFn: ({ signal }) => method(request as Request, { signal }),
    enabled: request !== null,
    refetchInterval: everyMs || false,
    placeholderData: keep && request !== null ? keepPreviousData : undefined,
  });
}

/** For a call that changes something. What the page shows is then asked for again. */
export function useChange<Request, Response>(
  change: (request: Request) => Promise<Response>,
): UseMutationResult<Response, Error, Request> {
  return useMutation({
    mutationFn: (request: Request) => change(request),
    onSuccess: () => queryClient.invalidateQueries(),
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

export const listChanges = allPages(api.listChanges);
export const listProjects = allPages(api.listProjects);
export const listSeries = allPages(api.listSeries);
export const listTests = allPages(api.listTests);
export const listTracks = allPages(api.listTracks);

/** The run lacks what the question needs, which is no fault. */
export function lacksData(error: unknown): boolean {
  return ConnectError.from(error).code === Code.FailedPrecondition;
}

export function errorText(error: unknown): string {
  const { cause, rawMessage } = ConnectError.from(error);
  if (cause instanceof TypeError) return "The server cannot be reached. Check that it is running.";
  const text = rawMessage.replace(/^projects\/[^/]+\/runs\//, "the run ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Where a browser can save what a streaming method sends. */
export function downloadLink(method: string, request: object): string {
  const query = new URLSearchParams({ encoding: "json", message: JSON.stringify(request) });
  return `/fabscope.v1.${method}?${query}`;
}
