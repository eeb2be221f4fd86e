import { expect } from "@playwright/test";
import { Device } from "./device";
import { test } from "./machine";

test("work is started from a task, its prompt is answered and its receipts fill in", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "laptop", "/code/payments");
  machine.run("task", "new", "Write the schema");
  await machine.open(page, `boards/${ann.board}/tasks/T-1`);
  await page.getByRole("button", { name: "Start on a device" }).click();
  await page.getByLabel("Where").selectOption("Codex in payments on laptop");
  await page.getByLabel("Prompt").fill("--help <b>me</b>");
  await page.getByRole("button", { name: "Start it" }).click();
  const receipts = page.locator(".timeline p + p");
  await expect(receipts).toHaveText([/for @alex/, "No evidence", "No evidence", "No evidence"]);
  expect(await device.newest()).toMatchObject({ harness: "codex", project: "/code/payments", brief: { prompt: "--help <b>me</b>", task: "T-1" } });

  await device.report("waiting", { permission: { number: 1, action: "rm -r build", remote: false } });
  await expect(page.getByText("Answer it on laptop")).toBeVisible();
  await expect(page.getByRole("button", { name: "Allow once" })).toBeHidden();
  await device.report("waiting", { permission: { number: 2, action: "echo <img src=x>\u202e; make", remote: true } });
  await page.getByRole("link", { name: "Needs you" }).click();
  await expect(page.locator(".verbatim")).toHaveText("echo <img src=x>\\u{202e}; make");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(await device.newest()).toMatchObject({ answer: { number: 2, allow: true } });

  await page.goBack();
  await device.report("replied", { replied: "codex said so", reply: "It is **in**." });
  await expect(receipts).toHaveText([/for @alex/, /took the prompt/, "codex said so", "No evidence"]);
  await expect(page.locator(".markdown strong")).toHaveText("in");
  await page.getByRole("link", { name: "T-1" }).click();
  await expect(page.locator(".rows li")).toHaveText([/D-1.*replied/, /S-1.*Codex on laptop/]);
});

test("a session's state has its source and age, and goes stale with its device", async ({ machine, page }) => {
  await machine.open(page, "devices");
  await expect(page.getByText("No device is enrolled")).toBeVisible();
  const device = await Device.enrol(machine, "laptop");
  await device.list("one", { state: "working", state_source: "app_server", remote: "example.com/shop/pay" });
  await expect(page.getByRole("heading", { name: "example.com/shop/pay" })).toBeVisible();
  await expect(page.locator(".rows li")).toHaveText(/working.*From Codex’s app-server, just now/);
  machine.sql("UPDATE devices SET reported_at = reported_at - 630000");
  await expect(page.locator(".rows li")).toHaveText(/Stale.*Was working at the last report, 10m ago/);
});

test("history is captured from a real device, read a page at a time, and deleted", async ({ machine, page }) => {
  machine.transcript("one", Array.from({ length: 120 }, (_, number) => `Line ${number} <script>`));
  machine.run("device", "enroll", "--name", "laptop", "--root", machine.home);
  await machine.open(page, "devices");
  await page.getByRole("link", { name: "Claude Code on laptop" }).click();
  await page.getByRole("button", { name: "Capture it now" }).click();
  await expect(page.getByText("History is off on laptop")).toBeVisible();
  machine.run("device", "history", "on");
  await page.getByRole("button", { name: "Capture it now" }).click();
  await expect(page.locator(".coverage")).toContainText(/partial.*120 entries.*The last turn of the transcript has not ended/);
  await page.getByRole("button", { name: "Later" }).click();
  await expect(page.locator(".entries-read li").first()).toHaveText("PromptLine 100 <script>");
  await page.getByRole("button", { name: "Delete…" }).click();
  await page.getByRole("button", { name: "Delete it" }).click();
  await expect(page.getByText("Nothing of its conversation is on the server")).toBeVisible();
});
