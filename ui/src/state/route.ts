// Which screen is shown. It is all after the `#`, so the server has one page to serve.
import { signal } from "@preact/signals";

export interface Route {
  path: string[];
  query: URLSearchParams;
}

type Query = Record<string, string | number | undefined>;

function read(): Route {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query.join("?")) };
}

export const route = signal(read());

const routeAtLoad = route.peek();

/** Whether the person has gone nowhere since the page was loaded or reloaded. */
export function isFirstScreen(): boolean {
  return route.peek() === routeAtLoad;
}

addEventListener("hashchange", () => (route.value = read()));

export function href(path: (string | number)[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#/${path.join("/")}${given.length ? `?${new URLSearchParams(given).toString()}` : ""}`;
}

/** This screen, with some of its query changed. */
export function currentHrefWith(changes: Query): string {
  return href(route.value.path, { ...Object.fromEntries(route.value.query), ...changes });
}

export function messageHref(board: string, seq: number): string {
  return href(["boards", board, "messages", seq]);
}

export function taskHref(board: string, task: string): string {
  return href(["boards", board, "tasks", task]);
}

export function changesHref(board: string, task: string): string {
  return href(["boards", board, "tasks", task, "changes"]);
}

export function go(to: string): void {
  location.hash = to;
}

/** Goes to an address, and leaves no entry in the browser's history. */
export function replace(to: string): void {
  history.replaceState(null, "", to);
  route.value = read();
}

export function numberIn(text: string | null | undefined): number | undefined {
  return /^[1-9]\d{0,14}$/.test(text ?? "") ? Number(text) : undefined;
}
