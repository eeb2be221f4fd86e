// Needs you: a click does what the person meant, and they see what it rests on.
import { type Locator, type Page, expect } from "@playwright/test";
import { button, messages, region, test } from "./machine";

function items(page: Page): Locator {
  return region(page, "What needs you").locator(".NeedsYou_need");
}

test("a double click accepts one report, says so, and can be undone", async ({ machine, ann, page }) => {
  await ann.report("First", "Done", ["`make test` passes"]);
  await ann.report("Second", "Done", ["It migrates"]);
  await machine.open(page, "needs-you");
  await expect(items(page).getByRole("list", { name: "Criteria" })).toHaveText(["make test passes", "It migrates"]);

  await button(items(page).last(), "Accept").click();
  await expect(items(page).last()).toContainText("Accepting T-2…");
  await page.keyboard.press("Tab");
  await expect(button(page, "Undo")).toBeFocused();
  await page.keyboard.press("Enter");

  const accept = await button(items(page).first(), "Accept").boundingBox();
  await page.mouse.move((accept?.x ?? 0) + 20, (accept?.y ?? 0) + 10);
  await page.mouse.down();
  await page.mouse.up();
  await expect(items(page)).toHaveCount(1);
  await expect(page.getByText("Accepted T-1")).toBeVisible();
  // However late the second half comes, it finds the next report under the pointer.
  await button(page, "Accept").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(button(page, "Undo")).toHaveCount(0);
  expect([(await machine.task("T-1")).state, (await machine.task("T-2")).state]).toEqual(["accepted", "reported"]);

  // Leaving the page sends what is still held back.
  await button(page, "Accept").click();
  await page.goto("about:blank");
  await expect.poll(async () => (await machine.task("T-2")).state).toBe("accepted");
});

test("an item that has just moved under the pointer takes no click", async ({ machine, ann, page }) => {
  await ann.report("First", "Done");
  await ann.report("Second", "Done");
  await machine.open(page, "needs-you");
  await expect(items(page)).toHaveCount(2);
  // It is noted as the list changes, since the pause is too short to be polled for.
  await button(items(page).last(), "Accept").evaluate((accept) => {
    const note = (): void => {
      if (getComputedStyle(accept).pointerEvents === "none") document.body.dataset.paused = "yes";
    };
    new MutationObserver(note).observe(accept.closest("main") ?? accept, { subtree: true, attributes: true });
  });
  machine.run("task", "accept", "T-1");
  await expect(page.locator("body")).toHaveAttribute("data-paused", "yes");
  await button(page, "Accept").click();
  await expect(button(page, "Undo")).toBeVisible();
});

test("a report that came after the one on the screen is not accepted", async ({ machine, ann, page }) => {
  const task = await ann.report("Schema", "The first report");
  await page.route("**/v1/stream", (route) => route.abort());
  await machine.open(page, "needs-you");
  await expect(page.getByText("The first report")).toBeVisible();
  await page.route("**/v1/me/attention", (route) => route.abort());
  machine.run("task", "reject", task, "Not yet");
  await ann.step(task, { action: "done", text: "The second report" });

  await button(page, "Accept").click();
  await expect(page.getByText("T-1 has had a new report since you read it, so nothing was done.")).toBeVisible();
  expect((await machine.task(task)).state).toBe("reported");
});

test("a question shows its task and the pause, and an option takes the typed words along", async ({ machine, ann, page }) => {
  machine.run("task", "new", "Drop the old tables");
  machine.run("board", "pause");
  await ann.say("When?", { to: ["@alex"], options: ["Now", "Tonight"], task: "T-1" });
  await machine.open(page, "needs-you");
  await expect(items(page).getByRole("link", { name: "T-1" })).toHaveText("T-1 Drop the old tables Ready");
  await expect(items(page)).toContainText("This board is paused");
  await button(page, "Resume").click();
  await expect(page.getByText("This board is paused")).toBeHidden();

  await page.getByLabel("Your own words").fill("Back them up first.");
  await button(page, "Tonight").dblclick();
  await expect(page.getByText("Answered ann: Tonight").first()).toBeVisible();
  expect(await ann.readInbox()).toMatchObject([{ body: "Tonight\n\nBack them up first.", option: 2 }]);
});

test("a question is dismissed, even a removed agent's, and then wants no reply", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  await ann.say("Tabs or spaces?", { to: ["@alex"], expects_reply: true });
  await bob.say("May I go?", { to: ["@alex"], options: ["Yes", "No"] });
  await machine.open(page);
  await expect(messages(page).getByText("Reply wanted")).toHaveCount(2);
  await button(page, "bob: Wakes when addressed").click();
  await button(page, "Remove from the board…").click();
  await button(page, "Remove it").click();
  await expect(page.getByText("Removed bob")).toBeVisible();

  await page.getByRole("link", { name: "Needs you" }).click();
  await expect(items(page).last()).toContainText("bob has left the board");
  await expect(button(page, "Yes")).toHaveCount(0);
  await button(page, "Dismiss").click();
  await button(page, "Dismiss without answering").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(machine.run("inbox", "--as", "ann")).toMatchObject({ notices: [{ text: expect.stringContaining("dismissed your question") }] });
  await page.goBack();
  await expect(messages(page).locator(".Receipts_receipts:not(.Receipts_awaited)")).toHaveCount(2);
  await expect(messages(page).getByText("Reply wanted")).toHaveCount(0);
});

test("a loop that is held both ways is one item", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  machine.run("board", "brake", "--burst", "1");
  for (let round = 0; round < 4; round++) {
    await ann.say("Thanks", { to: ["@bob"] });
    await bob.say("No, thank you", { to: ["@ann"] });
  }
  expect(machine.run("agents")).toMatchObject({ brakes: [{}, {}] });
  await machine.open(page, "needs-you");
  await expect(items(page).getByRole("heading")).toHaveText(["ann and bob keep waking each other"]);
});

test("an answer that starts with another's name still reaches the asker", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  await ann.say("Who has the schema?", { to: ["@alex"], expects_reply: true });
  await machine.open(page, "needs-you");
  await page.getByLabel("Your answer").fill("@bob has it");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(await ann.readInbox()).toMatchObject([{ body: "@bob has it", to: ["@ann", "@bob"] }]);
  expect(await bob.readInbox()).toMatchObject([{ body: "@bob has it" }]);
});

test("a decision that is refused while the tab is hidden says so when the person is back", async ({ machine, ann, page }) => {
  const setHidden = (isHidden: boolean): Promise<void> =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, isHidden);
  await ann.report("Schema", "Done");
  await page.clock.install();
  await machine.open(page, "needs-you");
  await page.route("**/steps*", (route) => route.abort());
  await button(page, "Accept").click();
  await setHidden(true);
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await page.clock.fastForward(11_000);
  await setHidden(false);
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await page.clock.fastForward(11_000);
  await expect(page.getByText("The server did not answer.")).toBeHidden();
});
