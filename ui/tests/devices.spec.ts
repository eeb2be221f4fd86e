import { rmSync } from "node:fs";
import { expect } from "@playwright/test";
import { Device } from "./device";
import { MARKDOWN, button, test } from "./machine";
import { WIDTHS } from "./scene";
import { LONG_DEVICE } from "./untidy";

test("work is started from a task, its prompt is answered and its receipts fill in", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "laptop", "/code/payments");
  machine.run("task", "new", "Write the schema");
  await machine.open(page, `boards/${ann.board}/tasks/T-1`);
  await page.getByRole("button", { name: "Start on a device" }).click();
  await page.getByLabel("Where").selectOption("Codex in payments on laptop");
  await page.getByLabel("Prompt").fill("--help <b>me</b>");
  await page.getByRole("button", { name: "Start it" }).click();
  const receipts = page.locator(".Dispatch_evidence");
  await expect(receipts).toHaveText([/for @alex/, "No evidence", "No evidence", "No evidence"]);
  expect(await device.newestOrder()).toMatchObject({
    harness: "codex",
    project: "/code/payments",
    brief: { prompt: "--help <b>me</b>", task: "T-1" },
  });

  await device.report("waiting", { permission: { number: 1, action: "rm -r build", remote: false } });
  await expect(page.getByText("Answer it on laptop")).toBeVisible();
  await expect(page.getByRole("button", { name: "Allow once" })).toBeHidden();
  await device.report("waiting", { permission: { number: 2, action: "echo <img src=x>\u202e; make", remote: true } });
  await page.getByRole("link", { name: "Needs you" }).click();
  await expect(page.getByRole("group", { name: "What it asks for" })).toHaveText("echo <img src=x>\\u{202e}; make");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(await device.newestOrder()).toMatchObject({ answer: { number: 2, allow: true } });

  await page.goBack();
  await device.report("replied", { replied: "codex said so", reply: "It is **in**." });
  await expect(receipts).toHaveText([/for @alex/, /took the prompt/, "codex said so", "No evidence"]);
  await expect(page.locator(`${MARKDOWN} strong`)).toHaveText("in");
  await page.getByRole("link", { name: "T-1" }).click();
  await expect(page.locator(".Sheet_rows li")).toHaveText([/D-1.*replied/, /S-1.*Codex on laptop/]);
});

test("a session's state has its source and age, and goes stale with its device", async ({ machine, page }) => {
  await machine.open(page, "devices");
  await expect(page.getByText("No device is enrolled")).toBeVisible();
  const device = await Device.enrol(machine, "laptop");
  await device.reportSession("one", { state: "working", state_source: "app_server", remote: "example.com/shop/pay" });
  await expect(page.getByRole("heading", { name: "example.com/shop/pay" })).toBeVisible();
  await expect(page.locator(".Sheet_rows li")).toHaveText(/working.*From Codex’s app-server, just now/);
  machine.sql("UPDATE devices SET reported_at = reported_at - 630000");
  await expect(page.locator(".Sheet_rows li")).toHaveText(/Stale.*Was working at the last report, 10m ago/);
});

test("history is captured from a real device, read a page at a time, and deleted", async ({ machine, page }) => {
  machine.transcript(
    "one",
    Array.from({ length: 120 }, (_, number) => `Line ${number} <script>`),
  );
  machine.run("device", "enroll", "--name", "laptop", "--root", machine.home);
  await machine.open(page, "devices");
  await page.getByRole("link", { name: "Claude Code on laptop" }).click();
  await page.getByRole("button", { name: "Capture it now" }).click();
  await expect(page.getByText("History is off on laptop")).toBeVisible();
  machine.run("device", "history", "on");
  await page.getByRole("button", { name: "Capture it now" }).click();
  await expect(page.locator(".HistoryReader_coverage")).toContainText(
    /partial.*120 entries.*The last turn of the transcript has not ended/,
  );
  await page.getByRole("button", { name: "Later" }).click();
  await expect(page.getByRole("list", { name: "Transcript" }).getByRole("listitem").first()).toHaveText("PromptLine 100 <script>");
  await page.getByRole("button", { name: "Delete…" }).click();
  await page.getByRole("button", { name: "Delete it" }).click();
  await expect(page.getByText("Nothing of its conversation is on the server")).toBeVisible();
});

test("devices and folders can be told apart, and one that allows nothing says how to change that", async ({ machine, ann, page }) => {
  await Device.enrol(machine, LONG_DEVICE);
  machine.run("task", "new", "Write the schema");
  machine.sql("UPDATE devices SET reported_at = reported_at - 630000");
  await page.setViewportSize(WIDTHS.phone);
  await machine.open(page, "devices");
  await expect(page.getByText("Stale", { exact: true })).toBeInViewport({ ratio: 1 });
  await expect(page.getByText("aboard device allow")).toBeVisible();
  await page.goto(`${machine.url}/#/boards/${ann.board}/tasks/T-1`);
  await button(page, "Start on a device").click();
  await expect(page.getByRole("dialog")).toContainText("aboard device allow");

  const device = await Device.enrol(machine, "laptop", "/code/shop/api", "/code/admin/api");
  await page.reload();
  await button(page, "Start on a device").click();
  await page.getByLabel("Where").selectOption("Codex in admin/api on laptop");
  await button(page, "Start it").click();
  await expect(page.getByRole("heading", { name: "Dispatch D-1" })).toBeVisible();
  expect(await device.newestOrder()).toMatchObject({ project: "/code/admin/api" });
});

test("a session is sent a prompt, a refusal keeps its hint, and older sessions open in place", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "laptop", "/code/payments");
  for (let number = 0; number < 110; number++) await device.reportSession(`session-${number}`);
  await machine.open(page, "devices");
  const rows = page.locator(".Sheet_rows li");
  await button(page, "Older sessions").click();
  await expect(rows).toHaveCount(110);
  await expect(rows.nth(99)).toBeInViewport();
  await rows.last().click();
  await expect(button(page, "Send a prompt…")).toBeVisible();
  await page.goBack();
  await expect(rows.nth(109)).toBeInViewport();

  await rows.last().click();
  await button(page, "Send a prompt…").click();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Carry on");
  await button(page, "Send it").click();
  await expect(page.getByRole("heading", { name: "Dispatch D-1" })).toBeVisible();
  expect(await device.newestOrder()).toMatchObject({ board: ann.board, brief: { prompt: "Carry on" } });

  await page.goBack();
  await expect(button(page, "Capture it now")).toBeVisible();
  // The page does not learn of the revocation before the click.
  await page.route("**/v1/sessions/S-1", (route) => route.abort());
  machine.run("device", "revoke", "laptop");
  await button(page, "Capture it now").click();
  await expect(page.getByText("is on no enrolled device")).toContainText("In a terminal: aboard device enroll --help");
});

test("aboard's words in a history are not the user's, and a gone session's history can be read and deleted", async ({ machine, page }) => {
  const wake =
    '<task-notification>\n<aboard-message board="general" seq="4" from="@ann">\nIs it green?\n</aboard-message>\n</task-notification>';
  const dispatched = '<aboard-notice kind="dispatch" id="D-1">The prompt below is from your user.</aboard-notice>\n\nFix the test';
  const transcript = machine.transcript("one", [dispatched, wake]);
  machine.run("device", "enroll", "--name", "laptop", "--root", machine.home);
  machine.run("device", "history", "on");
  await expect.poll(() => machine.run("sessions")).toMatchObject({ sessions: [{ id: "S-1" }] });
  machine.run("history", "capture", "S-1");
  rmSync(transcript);
  await expect.poll(() => machine.run("sessions")).toMatchObject({ sessions: [] });

  await machine.open(page, "devices");
  await button(page, "Show gone sessions").click();
  await page.getByRole("link", { name: "Claude Code on laptop" }).click();
  const entries = page.getByRole("list", { name: "Transcript" });
  await expect(entries.locator("b")).toHaveText(["From aboard", "Prompt", "From aboard"]);
  await expect(entries.locator("b + p").nth(1)).toHaveText("Fix the test");
  await button(page, "Delete…").click();
  await button(page, "Delete it").click();
  await expect(page.getByText("Nothing of its conversation is on the server")).toBeVisible();
});
