// What agents really write, and names as long as they may be.
import { Device } from "./device";
import { type Machine, type Member, dataOf } from "./machine";
import { type Screen, screenMaker } from "./scene";

export const LONG_PATH = "services/payments/src/main/java/com/example/shop/payments/retry/IdempotentChargeRetrySchedulerConfiguration.java";

export const WRITTEN = {
  summary: `## Summary\n\n**Done:**\n- Added the retry key to every charge that the worker sends\n  - It is stored before the call, in \`charges.key\`\n    - And read back after a crash\n- Moved ${LONG_PATH}\n\n1. Run the migration first\n7. Then deploy, as in step 7 of the runbook\n\n> The ledger is untouched.`,
  table: `| Check | Command | Result |\n|---|---|--:|\n| Build | \`make || true\` | 12 |\n| Either | a || b | 3 |\n| Pipe | ls | wc -l | 7 |\n| Path | ${LONG_PATH} | 1 |`,
  diff: "```diff\n@@ -1,3 +1,3 @@\n-    let key = Uuid::new_v4(); // made anew for each attempt, which is how a customer came to be charged twice\n+    let key = charge.key;\n```",
  traceback: `Traceback (most recent call last):\n  File "/srv/pkg/__init__.py", line 3, in <module>\n    total = price * count * rate\n            ~~~~~~^~~~~~~\nTypeError: can't multiply sequence by non-int of type 'float'`,
  chinese:
    "重试逻辑已经完成，**所有测试都通过了**。接下来需要确认数据库迁移是否会锁表，以及是否需要在夜间执行。\n- 日本語の項目も、途中で切れずに正しく折り返されることを確認します。",
};

export const FILE = Array.from({ length: 120 }, (_, line) => `export const setting${line} = "value ${line}";`).join("\n");

export const LONG_BOARD = "payments-platform-reliability-and-ledger";
const LONG_AGENT = "claude_code_payments_reliability_workers";
export const LONG_DEVICE = "alexs-macbook-pro-16-inch-2024-office-hq";
const FOLDER = "/home/alex/code/customers/acme-corporation/payments_platform_reliability_and_ledger_services";

/** Gives the number of a message that starts a thread. */
export async function setUntidyScene(machine: Machine): Promise<number> {
  const board = LONG_BOARD;
  const run = (...args: string[]): unknown => machine.run(...args, "--board", board);
  machine.run("board", "new", board, "--title", LONG_PATH);
  run("board", "charter", WRITTEN.summary);
  const agent: Member = await machine.agent(LONG_AGENT, { board, harness: "claude-code" });
  await agent.report(LONG_PATH, `${WRITTEN.summary}\n\n${WRITTEN.table}`, [
    `${LONG_PATH} compiles`,
    "These hold:\n- One charge\n- One receipt",
  ]);
  await agent.step("T-1", { action: "link", url: `https://example.com/${LONG_PATH}` });
  await agent.step("T-1", { action: "note", text: WRITTEN.summary });
  run("task", "new", LONG_PATH, "--needs", "T-1", "--assign", LONG_AGENT, "--goal", WRITTEN.traceback);
  run("task", "new", "Write the settings");
  run("grant", "add", LONG_AGENT, "assign");
  dataOf(await agent.api.POST("/v1/boards/{board}/locks", { params: { path: { board } }, body: { name: LONG_PATH } }));
  for (const text of Object.values(WRITTEN)) await agent.say(text);
  const thread = await agent.say(`May I delete ${LONG_PATH}?`, { to: ["@alex"], options: [LONG_PATH, "No"], task: "T-2" });
  await agent.reportPresence("waiting");

  await Device.enrol(machine, "bare");
  const device = await Device.enrol(machine, LONG_DEVICE, FOLDER);
  await device.reportSession("one", { folder: FOLDER, branch: LONG_PATH });
  run("dispatch", "new", "--device", LONG_DEVICE, "--harness", "claude-code", "--project", FOLDER, "--task", "T-3", LONG_PATH);
  const action = `Write ${JSON.stringify({ content: FILE, file_path: `${FOLDER}/${LONG_PATH}` })}`;
  await device.report("waiting", { project: FOLDER, permission: { number: 1, action, remote: true } });
  run("board", "pause");
  return thread;
}

export function untidyScreens(machine: Machine, thread: number): Screen[] {
  const at = screenMaker(machine);
  const board = `boards/${LONG_BOARD}`;
  return [
    at("conversation", board, "May I delete"),
    at("summary", `${board}?q=ledger`, "1 found"),
    at("thread", `${board}?thread=${thread}`, "Replying to"),
    at("members", `${board}/members`, "Revoke…"),
    at("invite", `${board}/members`, "Join Aboard board", "Invite"),
    at("tasks", `${board}/tasks`, "Waits for T-1"),
    at("task", `${board}/tasks/T-1`, "Needed by"),
    at("assign", `${board}/tasks/T-2`, "Assign T-2", "Assign…"),
    at("start-work", `${board}/tasks/T-3`, "Start work on T-3", "Start on a device"),
    at("needs-you", "needs-you", "asks to write a file"),
    at("devices", "devices", "Latest dispatches"),
    at("dispatch", "devices/D-1", "Allow once"),
    at("session", "devices/S-1", "Nothing of its conversation"),
  ];
}
