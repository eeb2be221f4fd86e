import { api, dataOf, idempotencyHeader } from "../api/client";
import type { Message, NewMessage } from "../api/types";

export async function post(board: string, body: NewMessage, attempt: string): Promise<Message> {
  const params = { path: { board }, header: idempotencyHeader(attempt, body) };
  return (await dataOf(api.POST("/v1/boards/{board}/messages", { params, body }))).message;
}

export async function react({ board, seq }: Message, emoji: string, remove: boolean): Promise<void> {
  await dataOf(api.POST("/v1/boards/{board}/messages/{seq}/reactions", { params: { path: { board, seq } }, body: { emoji, remove } }));
}

export async function retract({ board, seq }: Message): Promise<void> {
  await dataOf(api.DELETE("/v1/boards/{board}/messages/{seq}", { params: { path: { board, seq } } }));
}

export async function dismissQuestion({ board, seq }: Message): Promise<void> {
  await dataOf(api.POST("/v1/boards/{board}/messages/{seq}/dismiss", { params: { path: { board, seq } } }));
}
