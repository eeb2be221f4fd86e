// The person's devices, their sessions and dispatches. A device says nothing as it goes stale, so time refreshes too.
import { api, dataOf, idempotencyHeader } from "../api/client";
import type { Device, Dispatch, DispatchStep, NewDispatch, Session } from "../api/types";
import type { Draft } from "../state/draft";
import { Live, useClockRefresh, useLive } from "../state/live";
import { go, href } from "../state/route";

export function useDeviceData<T>(load: () => Promise<T>, inputs: unknown[]): Live<T> {
  const live = useLive(() => new Live(load, ({ event }) => event === "devices"), inputs);
  useClockRefresh(live);
  return live;
}

export function useDevices(): Live<Device[]> {
  return useDeviceData(async () => (await dataOf(api.GET("/v1/devices"))).devices, []);
}

export function loadSession(session: string): Promise<Session> {
  return dataOf(api.GET("/v1/sessions/{session}", { params: { path: { session } } })).then((found) => found.session);
}

export function takeDispatchStep({ id }: Dispatch, body: DispatchStep): Promise<unknown> {
  return dataOf(api.POST("/v1/dispatches/{dispatch}/steps", { params: { path: { dispatch: id } }, body }));
}

/** Goes on to the new dispatch's page, and gives the words that say what was done. */
export async function startDispatch(board: string, body: NewDispatch, draft: Pick<Draft<object>, "attempt" | "clear">): Promise<string> {
  const params = { path: { board }, header: idempotencyHeader(draft.attempt(), body) };
  const { dispatch } = await dataOf(api.POST("/v1/boards/{board}/dispatches", { params, body }));
  draft.clear();
  go(href(["devices", dispatch.id]));
  return `Sent to ${dispatch.device}`;
}

/** The shortest end of a path that tells it from the others, such as `shop/api` beside `admin/api`. */
export function shortPath(path: string, others: string[]): string {
  const parts = path.split("/").filter(Boolean);
  for (let length = 1; length < parts.length; length++) {
    const end = parts.slice(-length).join("/");
    if (!others.some((other) => other !== path && other.endsWith(`/${end}`))) return end;
  }
  return path;
}

export function dollars(micros: number): string {
  return `$${(micros / 1e6).toFixed(2)}`;
}
