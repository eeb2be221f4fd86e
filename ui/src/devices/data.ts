// The person's devices, their sessions and dispatches. A device says nothing as it goes stale, so time refreshes too.
import { useEffect } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Device, Dispatch, DispatchStep, Session } from "../api/types";
import { now } from "../state/clock";
import { Live, useLive } from "../state/live";

export function useDeviceData<T>(load: () => Promise<T>, inputs: unknown[]): Live<T> {
  const live = useLive(() => new Live(load, ({ event }) => event === "devices"), inputs);
  useEffect(() => now.subscribe(live.refresh), [live]);
  return live;
}

export function useDevices(): Live<Device[]> {
  return useDeviceData(async () => (await answer(api.GET("/v1/devices"))).devices, []);
}

export function loadSession(session: string): Promise<Session> {
  return answer(api.GET("/v1/sessions/{session}", { params: { path: { session } } })).then((found) => found.session);
}

export function takeDispatchStep({ id }: Dispatch, body: DispatchStep): Promise<unknown> {
  return answer(api.POST("/v1/dispatches/{dispatch}/steps", { params: { path: { dispatch: id } }, body }));
}

export function lastPart(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

export function dollars(micros: number): string {
  return `$${(micros / 1e6).toFixed(2)}`;
}
