// A scratch home with its own server, and a page that fails its test on any error, violation or request elsewhere.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Locator, type Page, test as base, expect } from "@playwright/test";
import createClient, { type Client } from "openapi-fetch";
import type { paths } from "../src/api/schema";
import type { Message, NewMessage, Presence, SessionDetail, Step, Task } from "../src/api/types";

export const BINARY = resolve("..", process.env.CARGO_TARGET_DIR ?? "target", "debug/aboard");

/** The data of an API response. An error is thrown. */
export function dataOf<T>({ data, error }: { data?: T; error?: unknown }): T {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

/** A member of one board, through the API. */
export class Member {
  constructor(
    readonly api: Client<paths>,
    readonly board: string,
    private readonly person: Client<paths>,
  ) {}

  async say(body: string, rest: NewMessage = {}): Promise<number> {
    return dataOf(await this.api.POST("/v1/boards/{board}/messages", { params: { path: { board: this.board } }, body: { body, ...rest } }))
      .message.seq;
  }

  /** Empties the member's inbox, and gives the messages that were in it. */
  async readInbox(): Promise<Message[]> {
    const { messages, notices } = dataOf(await this.api.POST("/v1/me/inbox/claim", { body: { board: this.board } }));
    await this.api.POST("/v1/me/inbox/ack", { body: { board: this.board, seqs: [...messages, ...notices].map(({ seq }) => seq) } });
    return messages;
  }

  async step(task: string, body: Step): Promise<void> {
    dataOf(await this.api.POST("/v1/boards/{board}/tasks/{task}/steps", { params: { path: { board: this.board, task } }, body }));
  }

  /** Makes a task, claims it and reports it. Gives its number. */
  async report(title: string, text: string, acceptance: string[] = []): Promise<string> {
    const { task } = dataOf(
      await this.api.POST("/v1/boards/{board}/tasks", { params: { path: { board: this.board } }, body: { title, acceptance } }),
    );
    await this.step(task.ref, { action: "claim" });
    await this.step(task.ref, { action: "done", text });
    return task.ref;
  }

  /** Reports the agent's presence, as its daemon would. */
  async reportPresence(presence: Presence, detail?: SessionDetail): Promise<void> {
    const { agent, generation } = dataOf(await this.api.PUT("/v1/me/seat", { body: { session: "one" } }));
    dataOf(await this.person.POST("/v1/presence", { body: { seats: [{ agent: agent.id, generation, presence, detail }] } }));
  }
}

export class Machine {
  readonly home = mkdtempSync(join(tmpdir(), "aboard-"));
  readonly url = (this.run("up") as { server: { url: string } }).server.url;
  readonly key = this.newKey("tests");
  readonly person = this.client(this.key);

  run(...args: string[]): unknown {
    return this.runIn(this.home, ...args);
  }

  runIn(cwd: string, ...args: string[]): unknown {
    const env = { HOME: this.home, ABOARD_HOME: this.home, USER: "alex", BROWSER: "/bin/true", ABOARD_POSTS_PER_MINUTE: "0" };
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { env, cwd, encoding: "utf8" }));
  }

  async task(task: string, board = "general"): Promise<Task> {
    return dataOf(await this.person.GET("/v1/boards/{board}/tasks/{task}", { params: { path: { board, task } } })).task;
  }

  async unread(): Promise<number | undefined> {
    return dataOf(await this.person.GET("/v1/me/bookmarks")).bookmarks[0]?.unread;
  }

  newKey(name: string): string {
    return (this.run("keys", "create", name) as { key: { secret: string } }).key.secret;
  }

  signInUrl(): string {
    return (this.run("open") as { url: string }).url;
  }

  /** Changes the database behind the server's back, which leaves the record broken. */
  sql(statements: string): void {
    this.run("down");
    execFileSync("sqlite3", ["-bail", join(this.home, "data/aboard.db")], { input: statements });
    this.run("up");
  }

  async agent(name: string, more: { board?: string; harness?: string; role?: string } = {}): Promise<Member> {
    const { board = "general", ...body } = more;
    const { token } = dataOf(await this.person.POST("/v1/boards/{board}/agents", { params: { path: { board } }, body: { name, ...body } }));
    return new Member(this.client(token), board, this.person);
  }

  /** Writes a transcript as Claude Code would. A record that is a string is a prompt. Gives the file's path. */
  transcript(sessionId: string, records: (string | object)[]): string {
    const folder = join(this.home, ".claude/projects", this.home.replace(/[^a-z0-9]/gi, "-"));
    const line = (record: string | object): string =>
      JSON.stringify({
        sessionId,
        cwd: this.home,
        ...(typeof record === "string" ? { type: "user", message: { content: record } } : record),
      });
    mkdirSync(folder, { recursive: true });
    const path = join(folder, `${sessionId}.jsonl`);
    writeFileSync(path, records.map(line).join("\n"));
    return path;
  }

  /** Signs the page in, and goes to a screen. */
  async open(page: Page, screen = "boards/general"): Promise<void> {
    await page.goto(this.signInUrl().replace("#/", `#/${screen.split("?")[0] ?? ""}`));
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await page.goto(`${this.url}/#/${screen}`);
  }

  client(bearer: string): Client<paths> {
    // A connection that is kept would outlive a restart of the server.
    return createClient<paths>({ baseUrl: this.url, headers: { Authorization: `Bearer ${bearer}`, Connection: "close" } });
  }
}

export const test = base.extend<{ machine: Machine; ann: Member }>({
  machine: async ({ context }, use) => {
    const machine = new Machine();
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    context.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
    await use(machine);
    await context.close();
    machine.run("down");
    rmSync(machine.home, { recursive: true });
    expect(faults).toEqual([]);
  },
  /** An agent on the board `general`. */
  ann: async ({ machine }, use) => {
    machine.run("board", "new", "general");
    await use(await machine.agent("ann", { harness: "codex" }));
  },
});

/** The bundler names a CSS module's class after its file. */
export const MARKDOWN = ".Markdown_markdown";

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Presses a button whose request is held back for an Undo, and skips that wait. The page's clock must be installed. */
export async function decide(page: Page, pressed: Locator): Promise<void> {
  await pressed.click();
  await expect(button(page, "Undo")).toBeVisible();
  await page.clock.fastForward(4000);
}

export function messages(page: Page): Locator {
  return region(page, "Messages").getByRole("article");
}

export function bodies(page: Page): Locator {
  return messages(page).locator(MARKDOWN);
}
