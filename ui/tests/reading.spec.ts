// What counts as read, where the reader is left, and what an outage leaves behind.
import { type Page, expect } from "@playwright/test";
import { type Member, bodies, button, messages, region, test } from "./machine";
import { WIDTHS } from "./scene";

async function sayLines(agent: Member, first: number, last: number): Promise<void> {
  for (let number = first; number <= last; number++) await agent.say(`Line ${number}`);
}

/** The page moves its bookmark one request at a time, so by a later move on another board it has sent all earlier ones. */
async function readAnotherBoard(page: Page, url: string): Promise<void> {
  const moved = page.waitForResponse("**/bookmarks/other");
  await page.goto(`${url}/#/boards/other`);
  await moved;
}

test("messages behind an open thread on a phone stay unread until it is closed", async ({ machine, ann, page }) => {
  const seq = await ann.say("First");
  machine.run("board", "new", "other");
  await (await machine.agent("bob", { board: "other" })).say("Elsewhere");
  await page.setViewportSize(WIDTHS.phone);
  await machine.open(page);
  await expect.poll(() => machine.unread()).toBe(0);
  await page.goto(`${machine.url}/#/boards/general?thread=${seq}`);
  await ann.say("Behind the thread");
  await expect(page.getByText("Behind the thread", { exact: true })).toBeAttached();
  await readAnotherBoard(page, machine.url);
  expect(await machine.unread()).toBe(1);

  await page.goBack();
  await button(page, "Close the thread").click();
  await expect(page.locator(".Timeline_new + article")).toContainText("Behind the thread");
  await expect.poll(() => machine.unread()).toBe(0);
});

test("after an outage the page stops at the first message that came, and its errors go", async ({ machine, ann, page, context }) => {
  await ann.say("Before");
  await machine.open(page);
  await expect.poll(() => machine.unread()).toBe(0);
  await context.route("**/v1/stream", (route) => route.abort());
  machine.run("down");
  await page.getByLabel("Message general").fill("Half a thought");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The server did not answer.")).toBeVisible();

  // A change that fails does not show as made.
  await button(page, "ann: Wakes when addressed").click();
  await button(page, "Never wakes").click();
  await expect(page.getByText("The server did not answer.")).toHaveCount(2);
  await expect(button(page, "ann: Wakes when addressed")).toBeVisible();

  machine.run("up");
  await sayLines(ann, 1, 70);
  await context.unrouteAll();
  await expect(page.locator(".Timeline_new + article").getByText("Line 1", { exact: true })).toBeInViewport();
  await expect(page.locator("form").getByRole("alert")).toHaveCount(0);
  await expect.poll(() => machine.unread()).toBeLessThan(70);
  expect(await machine.unread()).toBeGreaterThan(55);
  await button(page, "Newest").click();
  await expect.poll(() => machine.unread()).toBe(0);
});

test("a board opens at its first unread message, and keeps the place over a reload and a visit to a task", async ({
  machine,
  ann,
  page,
}) => {
  machine.run("task", "new", "Write the schema");
  const read = await ann.say("Read already");
  await machine.person.PUT("/v1/me/bookmarks/{board}", { params: { path: { board: "general" } }, body: { seq: read } });
  await sayLines(ann, 1, 20);
  await ann.say("About T-1");
  await sayLines(ann, 21, 60);
  await machine.open(page);
  await expect(page.getByText("Line 1", { exact: true })).toBeInViewport();

  const link = messages(page).getByRole("link", { name: "T-1" });
  const top = messages(page).filter({ hasText: "Line 18" });
  const positionOfTop = async (): Promise<number> => Math.round((await top.boundingBox())?.y ?? NaN);
  await top.evaluate((element) => {
    element.scrollIntoView();
    element.closest(".scrolls")?.scrollBy(0, 10);
  });
  const position = await positionOfTop();
  await expect.poll(() => machine.unread()).toBeLessThan(40);
  await page.reload();
  await expect.poll(positionOfTop).toBeCloseTo(position, -1);
  await link.click();
  await expect(page.getByRole("heading", { name: "Write the schema" })).toBeVisible();
  await page.goBack();
  await expect.poll(positionOfTop).toBeCloseTo(position, -1);
  expect(await machine.unread()).toBeGreaterThan(25);
});

test("a link to a later message leaves those before it unread", async ({ machine, ann, page }) => {
  const read = await ann.say("Read already");
  await machine.person.PUT("/v1/me/bookmarks/{board}", { params: { path: { board: "general" } }, body: { seq: read } });
  await sayLines(ann, 1, 30);
  await machine.open(page, `boards/general/messages/${await ann.say("The last")}`);
  await expect(button(page, "First unread")).toBeVisible();
  expect(await machine.unread()).toBe(31);
  await button(page, "First unread").click();
  await expect(page.getByText("Line 1", { exact: true })).toBeInViewport();
});

test("a thread's count follows replies whose parents a filter or a search hides", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  const first = await ann.say("Which index?");
  const hidden = await bob.say("By date", { reply_to: first });
  await machine.open(page, "boards/general?from=ann");
  await expect(messages(page).first()).toContainText("1 reply");
  await ann.say("Why?", { reply_to: hidden });
  await expect(messages(page).first()).toContainText("2 replies");
  await page.goto(`${machine.url}/#/boards/general?q=index`);
  await expect(region(page, "Search results")).toContainText("2 replies");
  await bob.say("It is faster", { reply_to: first });
  await expect(region(page, "Search results")).toContainText("3 replies");
});

test("an address that names nothing says so in plain words", async ({ machine, ann, page }) => {
  await ann.say("Hello");
  await machine.open(page, "boards/general/messages/999");
  await expect(page.getByText("There is no message #999 on general.")).toBeVisible();
  await expect(bodies(page)).toHaveText(["Hello"]);
  for (const path of ["boards/general/tasks/banana", "boards/general/messages/x", "devices/S-x"]) {
    await page.goto(`${machine.url}/#/needs-you`);
    await page.goto(`${machine.url}/#/${path}`);
    await expect(page.getByText("There is nothing at this address")).toBeVisible();
  }
  await page.goto(`${machine.url}/#/boards/general?from=Ann Lee`);
  await expect(region(page, "Messages").getByRole("alert")).toHaveText(
    "Part of the request cannot be used: from: a name is up to 40 letters, digits, - and _.",
  );
});
