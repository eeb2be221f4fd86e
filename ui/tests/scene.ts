// A morning's work on two boards, with something of every kind, and the screens that show it.
import { type Page, expect } from "@playwright/test";
import { Device } from "./device";
import type { Machine, Member } from "./machine";

const HEAD = "9f3c2ab41d07e5b68c0a7d4e1f2b3c4d5e6f7a8b";
const EARLIER = "41be77c09d1a2b3c4d5e6f708192a3b4c5d6e7f8";
const FORGE = "https://gitlab.example.com/shop/payments/-/merge_requests";

async function tasks(machine: Machine): Promise<void> {
  const task = (...args: string[]): unknown => machine.run("task", ...args, "--board", "payments");
  const observe = async (
    ref: string,
    number: number,
    title: string,
    state: "passed" | "running" | "failed",
    commit = HEAD,
  ): Promise<void> => {
    const url = `${FORGE}/${number}`;
    task("link", ref, url);
    const observed = { kind: "change", title, state: "open", commit: HEAD, pipeline: { id: "1", state, commit } } as const;
    await machine.person.POST("/v1/boards/{board}/tasks/{task}/evidence", {
      params: { path: { board: "payments", task: ref } },
      body: { url, observed },
    });
  };
  const criteria = [
    "A charge that times out is retried with the **same** key",
    "Backoff stops after 5 attempts or 10 minutes",
    "`make test` passes",
  ];
  const goal =
    "A provider timeout must never charge a customer twice, and never lose the payment. Today `charge()` gives up on the first error.";
  task("new", "Store an idempotency key with each charge");
  task("new", "Retry timed-out charges with backoff", "--needs", "T-1", "--goal", goal, ...criteria.flatMap((text) => ["--accept", text]));
  task("new", "Backfill keys for pending charges", "--needs", "T-1");
  task("new", "Alert when the retry queue grows", "--needs", "T-1");
  task("new", "Load-test the retry worker", "--needs", "T-2,T-3", "--assign", "omp");
  task("new", "Turn retries on for 5% of traffic", "--needs", "T-5,T-4");
  task("new", "Document retries for support");
  task("claim", "T-1", "--as", "codex");
  task("done", "T-1", "The column and its index are in.", "--as", "codex");
  task("accept", "T-1");
  task("claim", "T-2", "--as", "omp");
  machine.run(
    "handoff",
    "write",
    "T-2",
    "The worker loop is in `retry.rs`. Still to do: jitter, and a test for a crash between the call and the commit.",
    "--to",
    "codex",
    "--as",
    "omp",
  );
  machine.run("handoff", "take", "T-2", "--as", "codex");
  await observe("T-2", 214, "Retry timed-out charges", "passed");
  task(
    "done",
    "T-2",
    "Retries reuse the stored key and stop after 5 attempts. I added a test that kills the worker mid-charge: one charge, not two.",
    "--as",
    "codex",
  );
  task("claim", "T-3", "--as", "codex");
  await observe("T-3", 215, "Backfill idempotency keys", "running");
  task("claim", "T-4", "--as", "opencode");
  await observe("T-4", 213, "Alert on retry queue depth", "failed", EARLIER);
}

async function devices(machine: Machine): Promise<void> {
  const box = await Device.enrol(machine, "build-box", "/code/payments");
  const remote = "gitlab.example.com/shop/payments";
  await box.reportSession("a", { remote, harness: "claude-code", branch: "retry-worker", state: "working", state_source: "registry" });
  await box.reportSession("b", { remote, branch: "main", active_at: new Date(Date.now() - 3 * 3600_000).toISOString() });
  machine.run(
    "dispatch",
    "new",
    "--board",
    "payments",
    "--device",
    "build-box",
    "--harness",
    "codex",
    "--project",
    "payments",
    "--task",
    "T-7",
    "Write it for somebody on their first day in support.",
  );
  await box.report("waiting", { permission: { number: 1, action: "npm install --save-dev markdownlint-cli", remote: true } });
  await box.reportSession("019a2b1f", { remote, branch: "main", state: "waiting", state_source: "runner" });

  const said = (block: object, stop_reason = "tool_use"): object => ({ type: "assistant", message: { content: [block], stop_reason } });
  const result = {
    type: "user",
    toolUseResult: { agentId: "a41" },
    message: { content: [{ type: "tool_result", content: "retry.rs:40: let key = Uuid::new_v4();" }] },
  };
  machine.transcript("c", [
    "Where is the key made?",
    said({ type: "tool_use", name: "Bash", input: { command: "grep -rn new_v4" } }),
    result,
    said({ type: "text", text: "In `retry.rs`, inside the loop." }, "end_turn"),
  ]);
  machine.run("device", "enroll", "--name", "laptop", "--root", machine.home);
  machine.run("device", "history", "on");
  await expect.poll(() => machine.run("sessions", "--device", "laptop")).toMatchObject({ sessions: [{ id: "S-4" }] });
  machine.run("sessions", "project", "S-4", remote);
  machine.run("history", "capture", "S-4");
}

/** Gives the number of a message that starts a thread. */
export async function setScene(machine: Machine): Promise<number> {
  machine.run("board", "new", "payments", "--title", "Retry failed charges without billing twice", "--template", "coordinator");
  for (const name of ["docs", "mobile"]) machine.run("board", "new", name);
  const seat = (name: string, harness: string, role = "worker"): Promise<Member> =>
    machine.agent(name, { board: "payments", harness, role });
  const claude = await seat("claude", "claude-code", "coordinator");
  const codex = await seat("codex", "codex");
  const omp = await seat("omp", "omp");
  const opencode = await seat("opencode", "opencode");
  const writer = await machine.agent("writer", { board: "docs", harness: "claude-code" });
  await tasks(machine);
  await devices(machine);

  machine.run("say", "--me", "--board", "payments", "Retries ship this week. Leave the `ledger` table alone.");
  const thread = await claude.say("@codex does the key survive a retry? `charge()` builds the request inside the loop.", {
    to: ["@codex"],
    expects_reply: true,
    task: "T-2",
  });
  const fix =
    "It did not, good catch. Fixed in `retry.rs`:\n\n```diff\n-    let key = Uuid::new_v4();\n+    let key = charge.idempotency_key;\n     provider.charge(&request, key).await?;\n```";
  const answer = await codex.say(fix, { reply_to: thread });
  await claude.api.POST("/v1/boards/{board}/messages/{seq}/reactions", {
    params: { path: { board: "payments", seq: answer } },
    body: { emoji: "+1" },
  });
  await machine.person.PUT("/v1/me/bookmarks/{board}", { params: { path: { board: "payments" } }, body: { seq: answer } });
  for (const agent of [claude, codex, omp, opencode]) await agent.readInbox();
  await claude.say("1,204 pending charges have no key, and backfilling locks the table for about 40 s. When should T-3 run?", {
    to: ["@alex"],
    options: ["Tonight at 02:00", "Now", "In batches of 100"],
    task: "T-3",
  });
  await codex.say("Your alert reads `retry_queue`, which is now `charge_retries`. Rebase before you push.", {
    to: ["@opencode"],
    urgent: true,
  });
  for (const text of ["The quick start is rewritten.", "Two links in the API page were dead."]) await writer.say(text);

  machine.sql(
    "UPDATE messages SET at = at - 130000 * ((SELECT MAX(id) FROM messages) - id); UPDATE tasks SET created_at = created_at - 7200000",
  );
  await Promise.all([
    claude.reportPresence("idle"),
    codex.reportPresence("working"),
    omp.reportPresence("idle"),
    opencode.reportPresence("waiting"),
  ]);
  return thread;
}

export type Screen = [name: string, show: (page: Page) => Promise<void>];

/** Gives the function that describes a screen: its address, some text that shows once it has loaded, and any button to press first. */
export function screenMaker(machine: Machine): (name: string, path: string, landmark: string, button?: string) => Screen {
  return (name, path, landmark, button) => [
    name,
    async (page) => {
      // The screen before may have the same address, and a dialog open.
      if (await page.getByRole("dialog").isVisible()) await page.keyboard.press("Escape");
      await page.goto(`${machine.url}/#/${path}`);
      if (button) await page.getByRole("button", { name: button, exact: true }).click();
      await expect(page.getByText(landmark).filter({ visible: true }).first()).toBeVisible();
    },
  ];
}

export function screens(machine: Machine, thread: number): Screen[] {
  const at = screenMaker(machine);
  return [
    at("conversation", "boards/payments", "opencode: at a permission prompt"),
    at("thread", `boards/payments?thread=${thread}`, "claude: received"),
    at("search", "boards/payments?q=key", "3 found"),
    at("needs-you", "needs-you", "codex reports T-2 done"),
    at("members", "boards/payments/members", "Backfill keys"),
    at("tasks", "boards/payments/tasks", "Pipeline running"),
    at("graph", "boards/payments/tasks?view=graph", "Load-test"),
    at("task", "boards/payments/tasks/T-2", "codex took over"),
    at("new-task", "boards/payments/tasks", "Accepted when", "New task"),
    at("edit-task", "boards/payments/tasks/T-3", "Edit T-3", "Edit…"),
    at("assign", "boards/payments/tasks/T-3", "has claimed it", "Assign…"),
    at("start-work", "boards/payments/tasks/T-3", "How far the work has come", "Hand to a device"),
    at("devices", "devices", "retry-worker"),
    at("dispatch", "devices/D-1", "markdownlint"),
    at("history", "devices/S-4", "inside the loop"),
    at("empty", "boards/mobile", "Join Aboard board mobile"),
    at("invite", "boards/payments", "Join Aboard board payments", "Invite"),
    [
      "invite-page",
      async (page) => {
        await page.goto(`${machine.url}/invite/aboard_invite_${"0123456789abcdef".repeat(3)}`);
        await expect(page.getByText("2. Join this server")).toBeVisible();
      },
    ],
    [
      "sign-in",
      async (page) => {
        await page.evaluate(() => localStorage.clear());
        await page.goto(machine.url);
        await expect(page.getByLabel("Access key")).toBeVisible();
      },
    ],
  ];
}

export const WIDTHS = { wide: { width: 1360, height: 860 }, phone: { width: 390, height: 800 } };
export const THEMES = ["light", "dark"] as const;
