// What every screen knows: who is signed in, their boards, and how far they have read them.
import { api, dataOf } from "../api/client";
import { Live, coalesced } from "./live";

export const me = new Live(
  () => dataOf(api.GET("/v1/me")),
  ({ event, data }) => event === "event" && data.kind === "person_joined",
);

export const boards = new Live(
  async () => (await dataOf(api.GET("/v1/boards"))).boards,
  ({ event, data }) => event === "event" && /^(board|person)_/.test(data.kind),
);

export const bookmarks = new Live(
  async () => (await dataOf(api.GET("/v1/me/bookmarks"))).bookmarks,
  ({ event }) => event === "message",
);

export function handle(): string {
  return me.data.value?.handle ?? "";
}

export function isOwnerOf(board: string): boolean {
  return boards.data.value?.find(({ name }) => name === board)?.owners.includes(handle()) ?? false;
}

export function bookmarkOf(board: string): { seq: number; unread: number } {
  return bookmarks.data.value?.find((bookmark) => bookmark.board === board) ?? { seq: 0, unread: 0 };
}

const unsaved = new Map<string, number>();

const save = coalesced(async () => {
  for (const [board, seq] of [...unsaved]) {
    await dataOf(api.PUT("/v1/me/bookmarks/{board}", { params: { path: { board } }, body: { seq } }));
    if (unsaved.get(board) === seq) unsaved.delete(board);
  }
  bookmarks.refresh();
});

export function moveBookmark(board: string, seq: number): void {
  if (seq <= bookmarkOf(board).seq) return;
  unsaved.set(board, Math.max(seq, unsaved.get(board) ?? 0));
  save();
}
