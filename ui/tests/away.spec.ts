import { type Locator, type Page, expect } from "@playwright/test";
import type { PermissionRequest } from "../src/api/types";
import { Device } from "./device";
import { type Member, button, dataOf, decide, region, test } from "./machine";

function need(page: Page, headline: string): Locator {
  return page.getByRole("listitem").filter({ has: page.getByRole("heading", { name: headline }) });
}

/** Time alone makes a stall, so the page finds one only as its clock ticks. */
async function waitForNeed(page: Page, headline: string): Promise<Locator> {
  await expect.poll(() => page.clock.fastForward(15_000).then(() => need(page, headline).count())).toBe(1);
  return need(page, headline);
}

function ask(agent: Member, request: Omit<PermissionRequest, "tool">): Promise<void> {
  return agent.reportPresence("waiting", { dialog: "permission", requests: [{ tool: "Bash", takes_reason: true, ...request }] });
}

async function verdicts(agent: Member): Promise<unknown> {
  return dataOf(await agent.api.GET("/v1/me/seat")).verdicts;
}

test("an answer goes to the permission prompt that was shown, and to no other", async ({ machine, ann, page }) => {
  await page.clock.install();
  await machine.open(page, "needs-you");
  await ask(ann, { id: "P-000000000001", summary: "make test", exact: true });
  await button(page, "Approve").click();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
  await ask(ann, { id: "P-000000000002", summary: "git push --force", exact: true });
  await page.clock.resume();
  await expect(page.getByText("No permission prompt P-000000000001 is open")).toBeVisible();
  expect(await verdicts(ann)).toEqual([]);

  await expect(page.getByRole("group", { name: "What it asks for" })).toHaveText("git push --force");
  await button(page, "Deny with a reason…").click();
  await page.getByLabel("Why not").fill("Never force.");
  await decide(page, button(page, "Deny"));
  await expect.poll(() => verdicts(ann)).toEqual([{ request: "P-000000000002", allow: false, reason: "Never force." }]);

  await ask(ann, { id: "P-000000000003", summary: "deploy --token [masked]", exact: false });
  await expect(page.getByText("aboard approve P-000000000003")).toBeVisible();
  await expect(button(page, "Approve")).toHaveCount(0);
  await ask(ann, { id: "P-000000000004", summary: "git push", exact: true });
  await decide(page, button(page, "Approve"));
  await expect.poll(() => verdicts(ann)).toEqual([{ request: "P-000000000004", allow: true, reason: null }]);
  await expect(page.getByText("Nothing needs you")).toBeVisible();
});

test("each stall is listed with its reason, and is settled from the list", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  await page.clock.install();
  await machine.open(page);
  for (const name of ["Board settings", "When work stands still…"]) await button(page, name).click();
  await expect(page.getByLabel("Tell its person after")).toHaveValue("2m");
  await page.getByLabel("Tell its person after").fill("soon");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("“soon” is not a length of time");
  await page.getByLabel("Tell its person after").fill(" 1 S");
  await button(page, "Save").click();
  await expect(page.getByText("Saved general")).toBeVisible();
  await page.goto(`${machine.url}/#/needs-you`);

  machine.run("task", "new", "Write the schema");
  await ann.reportPresence("idle");
  await decide(page, button(await waitForNeed(page, "T-1 is unclaimed while ann is idle"), "Assign it to ann"));
  await expect.poll(async () => (await machine.task("T-1")).assignees).toEqual(["ann"]);

  await ann.step("T-1", { action: "claim" });
  await ann.readInbox();
  await ann.reportPresence("idle", { last_words: "**May** I <b>commit</b>?", refused: ["git commit"] });
  const idle = await waitForNeed(page, "ann is idle, and nothing will wake it");
  await expect(idle).toContainText("It was refusedgit commitIt last said**May** I <b>commit</b>?");
  await idle.getByLabel("Tell ann how to go on").fill("Yes.");
  await decide(page, button(idle, "Send"));
  await expect.poll(() => ann.readInbox()).toMatchObject([{ body: "Yes.", task: "T-1" }]);

  await ann.reportPresence("limited", { failure: { why: "429 Too Many Requests" } });
  await expect(await waitForNeed(page, "ann cannot reach its model")).toContainText(/429 Too Many Requests.*No further try is known/);

  await ann.reportPresence("no_session");
  await bob.reportPresence("working");
  const exited = await waitForNeed(page, "ann has exited");
  await expect(exited).toContainText("aboard resume ann --board general");
  await button(exited, "Assign T-1 to another…").click();
  await page.getByRole("checkbox", { name: "ann" }).uncheck();
  await page.getByRole("checkbox", { name: "bob" }).check();
  await button(page, "Take it off ann").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  machine.run("task", "new", "Write the queries", "--needs", "T-1", "--assign", "bob");
  machine.run("task", "cancel", "T-1");
  await decide(page, button(await waitForNeed(page, "T-2 needs a task that was cancelled"), "Stop waiting"));
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(await machine.task("T-2")).toMatchObject({ needs: [], ready: true });
});

test("task steps stand between the messages, and a retracted one leaves every screen", async ({ machine, ann, page }) => {
  machine.run("task", "new", "Write the schema");
  await ann.say("Starting");
  await machine.open(page);
  await ann.step("T-1", { action: "claim" });
  for (const text of ["One", "Two", "The password is hunter2", "The password is hunter2"]) await ann.step("T-1", { action: "note", text });
  await ann.say("Done soon");
  const conversation = region(page, "Messages");
  await expect(conversation).toContainText(/alex made T-1 “Write the schema”.*Starting.*2 earlier steps.*“Two”.*hunter2.*Done soon/);
  await button(page, "2 earlier steps").click();
  await page.getByRole("dialog").getByRole("link", { name: "ann claimed T-1" }).click();

  const history = page.getByRole("list", { name: "History" });
  for (const copies of [1, 0]) {
    await history.getByRole("listitem").filter({ hasText: "hunter2" }).first().getByLabel("Retract").click();
    await button(page, "Retract it").click();
    await expect(history.getByText("hunter2")).toHaveCount(copies);
    await expect(page.getByText("Some of what you retracted is also in")).toHaveCount(copies);
  }
  await page.getByRole("link", { name: "Conversation" }).click();
  await expect(conversation).toContainText("which has been retracted");
  await expect(conversation).not.toContainText("hunter2");
  await page.getByRole("link", { name: "To me" }).click();
  await expect(page.getByRole("list", { name: "Task steps" })).toHaveCount(0);
});

test("a priority is set and changed, and orders the ready tasks", async ({ machine, ann, page }) => {
  machine.run("task", "new", "First");
  machine.run("task", "new", "Blocked", "--needs", "T-1", "--priority", "urgent");
  await machine.open(page, `boards/${ann.board}/tasks`);
  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Pressing");
  await page.getByLabel("Priority").selectOption("Urgent");
  await button(page, "Make the task").click();
  await expect(region(page, "Open").getByRole("link")).toHaveText([/Pressing.*Urgent priority/, /First$/, /Blocked/]);
  await page.getByRole("link", { name: "Pressing" }).click();
  await button(page, "Edit…").click();
  await page.getByLabel("Priority").selectOption("Low");
  await button(page, "Save").click();
  await expect(region(page, "Facts")).toContainText("PriorityLow");
});

test("a dispatch that is being stopped, or whose device is revoked, takes no answer", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "box", "/code/payments");
  const start = async (...more: string[]): Promise<void> => {
    machine.run("dispatch", "new", "--device", "box", "--harness", "codex", "--project", "payments", ...more, "Go on.");
    await device.report("waiting", { permission: { number: 1, action: "make", remote: true } });
  };
  machine.run("task", "new", "Build it", "--board", ann.board);
  await start("--task", "T-1");
  await machine.open(page, "devices/D-1");
  await expect(button(page, "Allow once")).toBeVisible();
  machine.run("task", "cancel", "T-1");
  await expect(region(page, "The dispatch")).toContainText(/T-1 was cancelled/);
  await expect(button(page, "Allow once")).toHaveCount(0);

  await start();
  const body = { action: "answer", number: 1, allow: true } as const;
  dataOf(await machine.person.POST("/v1/dispatches/{dispatch}/steps", { params: { path: { dispatch: "D-2" } }, body }));
  await page.goto(`${machine.url}/#/devices/D-2`);
  await expect(page.getByText("Your answer is on its way")).toBeVisible();
  machine.run("device", "revoke", "box");
  await expect(region(page, "The dispatch")).toContainText("Its device was revoked");
  await expect(region(page, "The dispatch")).not.toContainText(/on its way|Allow once/);
});

test("a worktree is offered only where the device makes one, and a rule says why it is refused", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "box", "/code/payments");
  machine.run("task", "new", "Build it");
  await machine.open(page, `boards/${ann.board}/tasks/T-1`);
  await button(page, "Start on a device").click();
  await page.getByLabel("Where").selectOption("Codex in payments on box");
  await expect(page.getByLabel("In a git worktree")).toHaveCount(0);
  await page.getByLabel("Where").selectOption("Claude Code in payments on box");
  await page.getByLabel("In a git worktree").check();
  await button(page, "Start it").click();
  await expect.poll(() => device.newestOrder()).toMatchObject({ harness: "claude-code", brief: { worktree: true } });

  machine.run("auto", "on", "--device", "box", "--harness", "codex", "--project", "payments", "--allowance", "0/day");
  machine.run("task", "new", "Build more");
  machine.run("task", "approve", "T-2");
  await device.newestOrder();
  await page.goto(`${machine.url}/#/devices`);
  await expect(page.getByRole("list", { name: "Devices" })).toContainText("It passes T-2 over.");
  await page.goto(`${machine.url}/#/needs-you`);
  await expect(need(page, "The rule for box cannot start T-2")).toContainText("aboard auto");
});
