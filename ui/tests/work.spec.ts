import { type Locator, expect } from "@playwright/test";
import { test } from "./machine";

test("what needs the person is counted, notified and settled in one place", async ({ machine, ann, page, context }) => {
  await context.grantPermissions(["notifications"]);
  // A headless browser has no desktop to show one on, and never loses the focus.
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    const construct = (real: typeof Notification, [title]: [string]): object => (console.info(title), new real(title));
    window.Notification = new Proxy(Notification, { construct });
  });
  const notified: string[] = [];
  page.on("console", (line) => line.type() === "info" && notified.push(line.text()));
  machine.run("board", "new", "docs");
  const bob = await machine.agent("bob", { board: "docs" });
  await machine.open(page, "needs-you");

  await bob.reportPresence("waiting");
  await expect(page).toHaveTitle("(1) Needs you · aboard");
  await page.getByRole("button", { name: "Notify me" }).click();
  await expect(page.getByRole("button", { name: "Notify me" })).toBeHidden();
  await ann.say("Drop the table?", { to: ["@alex"], options: ["Now", "Later"] });
  await expect(page).toHaveTitle("(2) Needs you · aboard");
  await expect.poll(() => notified).toEqual(["ann asks you · general"]);

  await page.getByRole("button", { name: "Later" }).click();
  await bob.reportPresence("working");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(page).toHaveTitle("Needs you · aboard");
  expect(await ann.readInbox()).toMatchObject([{ body: "Later", option: 2 }]);
});

test("a word from the person lifts a brake", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  machine.run("board", "brake", "--burst", "1");
  await machine.open(page, "needs-you");
  for (let round = 0; round < 2; round++) {
    await ann.say("Thanks", { to: ["@bob"] });
    await bob.say("No, thank you", { to: ["@ann"] });
  }
  await page.getByLabel("Tell them how to go on").fill("Stop thanking each other.");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(machine.run("agents")).toMatchObject({ brakes: [] });
});

test("a task is made, moves through the columns, and is rejected and accepted", async ({ machine, ann, page }) => {
  await machine.open(page, "boards/general/tasks");
  await page.getByRole("button", { name: "New task" }).click();
  await page.getByLabel("Title").fill("Write the schema");
  await page.getByLabel("Accepted when").fill("It migrates\n\nTests pass\n");
  await page.getByLabel("Assign to").selectOption("ann");
  await page.getByRole("button", { name: "Make the task" }).click();
  const column = (name: string): Locator => page.getByRole("region", { name, exact: true });
  await expect(column("Open")).toContainText("Write the schema");
  machine.run("task", "new", "Write the queries", "--needs", "T-1");
  await ann.api.POST("/v1/boards/{board}/next-task", { params: { path: { board: "general" } } });
  await expect(column("Active")).toContainText("Write the schema");
  await expect(column("Open")).toContainText("Waits for T-1");

  await page.getByRole("link", { name: "Dependencies" }).click();
  await expect(page.locator(".Graph_edge")).toHaveCount(1);
  await page.getByRole("link", { name: "Write the schema" }).click();
  await expect(page.getByRole("list", { name: "Criteria" }).getByRole("listitem")).toHaveText(["It migrates", "Tests pass"]);
  machine.run("task", "done", "T-1", "In schema.sql", "--as", "ann");
  await page.getByRole("button", { name: "Reject…" }).click();
  await page.getByLabel("What falls short?").fill("No index.");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "History" })).toContainText(/alex rejected the report.*No index\./);
  machine.run("task", "done", "T-1", "With an index", "--as", "ann");
  await page.getByRole("button", { name: "Accept", exact: true }).click();
  await expect(column("Facts")).toContainText("Accepted");
  expect(machine.run("task", "list", "--ready")).toMatchObject({ tasks: [{ ref: "T-2" }] });
});

test("an agent's presence and task are shown, its mode is changed and the board is paused", async ({ machine, ann, page }) => {
  machine.run("task", "new", "Write the schema");
  await machine.open(page);
  const card = page.getByRole("region", { name: "Who is here" }).getByRole("listitem").first();
  await expect(card).toContainText(/ann.*No session.*Codex · yours/);
  await ann.reportPresence("working");
  machine.run("task", "next", "--as", "ann");
  await expect(card).toContainText(/Working · now.*T-1 Write the schema/);

  await page.getByRole("button", { name: "ann: Wakes when addressed" }).click();
  await page.getByRole("button", { name: "Wakes for people only" }).click();
  await expect.poll(() => machine.run("delivery", "--as", "ann")).toMatchObject({ mode: "humans" });
  await page.getByRole("button", { name: "Pause the board" }).click();
  await expect(page.getByText("This board is paused")).toBeVisible();
  machine.run("say", "--me", "Hello");
  await expect(page.getByText("ann: the board is paused")).toBeVisible();
  await page.getByRole("button", { name: "Resume the board" }).click();
  await expect(page.getByText("ann: gets it by the end of the turn")).toBeVisible();
});
