import { expect } from "@playwright/test";
import { MARKDOWN, bodies, messages, test } from "./machine";

test("a message goes to whom it names, and shows why it waits until it is answered", async ({ machine, ann, page }) => {
  await machine.agent("anna-b");
  await machine.open(page);
  await page.getByLabel("Message general").pressSequentially("@AN");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["ann", "anna-b"]);
  await page.keyboard.press("Enter");
  await page.keyboard.type("is main green?");
  await page.getByRole("button", { name: "Reply wanted" }).click();
  await page.getByRole("button", { name: "Urgent" }).click();
  await page.getByRole("button", { name: "Send" }).click();

  const sent = messages(page).first();
  await expect(sent).toContainText(/to ann.*Urgent.*Reply wanted.*ann: no session is open/);
  await ann.reportPresence("working");
  await expect(sent).toContainText("ann: gets it by the end of the turn");
  const [heard] = await ann.readInbox();
  expect(heard).toMatchObject({ body: "@ann is main green?", to: ["@ann"], urgent: true, expects_reply: true });
  await expect(sent).toContainText("ann: received");
  await ann.say("It is.", { reply_to: heard?.seq });
  await expect(sent).toContainText(/1 reply.*ann: answered/);
});

test("threads, reactions and links work by the keyboard alone", async ({ machine, ann, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const seq = await ann.say("Which index?");
  await ann.say("Something else");
  await machine.open(page);
  await expect(messages(page)).toHaveCount(2);
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByLabel("Message general").focus();
  await press("ArrowUp", "ArrowUp", "Tab", "Enter");
  await expect(page.getByRole("button", { name: "👍" })).toBeVisible();
  await press("Tab", "Enter");
  await expect(page.getByRole("button", { name: "👍 1" })).toHaveAttribute("aria-pressed", "true");

  await press("Tab", "Enter");
  await expect(page.getByLabel(`Reply to #${seq}`)).toBeFocused();
  await page.keyboard.type("By date.");
  await press("Enter");
  await expect(page.getByRole("region", { name: "Thread", exact: true }).locator(MARKDOWN)).toHaveText(["Which index?", "By date."]);
  await expect(messages(page).first()).toContainText("1 reply");
  await press("Escape");
  await expect(messages(page).first()).toBeFocused();

  await press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter");
  await expect(page.getByText("Copied the link")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${machine.url}/#/boards/general/messages/${seq}`);
});

test("what users wrote stays text", async ({ machine, ann, page }) => {
  const seq = await ann.say(
    '<img src=x onerror="alert(1)"> [a](javascript:alert(1)) [b](data:text/html,x) ![c](https://example.com/c.png) **d** main.rs\n\n```\n</code><b>\n```',
  );
  await ann.say(`${"*".repeat(9000)}deep${"*".repeat(9000)} ${"> ".repeat(2000)}`);
  await machine.open(page);
  const body = bodies(page).first();
  await expect(body).toContainText('<img src=x onerror="alert(1)"> [a](javascript:alert(1))');
  await expect(body.locator("pre")).toHaveText("</code><b>");
  await expect(body.locator("strong")).toHaveText("d");
  await expect(body.locator("img, b")).toHaveCount(0);
  await expect(body.locator("a")).toHaveAttribute("href", "https://example.com/c.png");
  await expect(bodies(page).last()).toContainText("deep");

  machine.run("retract", String(seq), "--me");
  await expect(messages(page).first()).toContainText("This message was retracted.");
  await expect(page.getByText("onerror")).toHaveCount(0);
});

test("filters, search and the line at what is new", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  await ann.say("The retry worker is in");
  await machine.open(page);
  await expect.poll(async () => (await machine.person.GET("/v1/me/bookmarks")).data?.bookmarks[0]?.unread).toBe(0);
  await page.getByRole("link", { name: "Needs you" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await bob.say("For you, about a retry", { to: ["@alex"] });
  await bob.say("For all");
  await page.getByRole("link", { name: "general 2 unread" }).click();
  await expect(page.locator(".Timeline_new + article")).toContainText("For you");

  await page.getByRole("link", { name: "To me" }).click();
  await expect(bodies(page)).toHaveText(["For you, about a retry"]);
  await page.getByRole("link", { name: "All", exact: true }).click();
  await page.getByLabel("Sender").selectOption("ann");
  await expect(bodies(page)).toHaveText(["The retry worker is in"]);
  await page.getByLabel("Sender").selectOption("");
  await page.getByRole("searchbox").fill("RETRY");
  await page.keyboard.press("Enter");
  const found = page.getByRole("region", { name: "Search results" });
  await expect(found.locator(MARKDOWN)).toHaveText(["For you, about a retry", "The retry worker is in"]);
  await found.getByRole("link", { name: "Show in the conversation" }).last().click();
  await expect(page.locator(".MessageRow_target")).toContainText("The retry worker is in");
});

test("when the server goes away the draft is kept, and both tabs catch up with no gap or repeat", async ({
  machine,
  ann,
  page,
  context,
}) => {
  const first = await ann.say("0");
  await machine.open(page);
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(bodies(second)).toHaveText(["0"]);
  await page.getByLabel("Message general").fill("Half a thought");
  machine.run("down");
  for (const tab of [page, second]) await expect(tab.getByText("The server is not answering")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByText("The server did not answer.")).toBeVisible();

  // The page stays cut off while the rest goes on.
  await context.route("**/v1/stream", (route) => route.abort());
  machine.run("up");
  const numbers = Array.from({ length: 31 }, (_, number) => String(number));
  for (const number of numbers.slice(1)) await ann.say(number);
  machine.run("react", String(first), "tada", "--as", "ann");
  await context.unrouteAll();
  for (const tab of [page, second]) {
    await expect(bodies(tab)).toHaveText(numbers);
    await expect(messages(tab).first()).toContainText("🎉 1");
    await expect(tab.getByText("The server is not answering")).toBeHidden();
  }
  await page.reload();
  await expect(page.getByLabel("Message general")).toHaveValue("Half a thought");
  await ann.say("31");
  await expect(bodies(page).last()).toHaveText("31");
});

test("a post whose answer is lost is sent again, and exists once", async ({ machine, ann, page }) => {
  await machine.open(page);
  await page.route(
    "**/general/messages",
    async (route) => {
      await route.fetch({ headers: await route.request().allHeaders() });
      await route.abort();
    },
    { times: 1 },
  );
  await page.getByLabel("Message general").fill("Only once");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Message general")).toHaveValue("");
  expect(await ann.readInbox()).toHaveLength(1);
});

test("a board of 100,000 messages opens with one page, and scrolls back in a bounded window", async ({ machine, ann, page }) => {
  await ann.say("0");
  machine.sql(`
    WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 100000)
    INSERT INTO messages (board_id, seq, at, sender_id, urgent, expects_reply, to_all, bytes, targets, options, body)
    SELECT board_id, 10 + n, at, sender_id, 0, 0, 1, 6, 'all', '[]', n FROM counted, messages WHERE id = 1;
    UPDATE boards SET head = 100010;`);
  await machine.open(page);
  await expect(bodies(page).last()).toHaveText("100000");
  await expect(bodies(page).last()).toBeInViewport();
  await expect(messages(page)).toHaveCount(50);

  const list = page.getByRole("region", { name: "Messages", exact: true });
  for (let top = 99_951; top > 99_600; top -= 50) {
    await list.evaluate((element) => element.scrollTo(0, 0));
    await expect(bodies(page).first()).toHaveText(String(top - 50));
    await expect(page.getByText(String(top), { exact: true })).toBeInViewport();
  }
  await ann.say("The newest");
  expect(await bodies(page).allTextContents()).toEqual(Array.from({ length: 200 }, (_, index) => String(99_551 + index)));
  await page.getByRole("button", { name: "Newest", exact: true }).click();
  await expect(page.getByRole("article").getByText("The newest")).toBeInViewport();

  await page.goto(`${machine.url}/#/boards/general/messages/50010`);
  await expect(page.locator(`.MessageRow_target ${MARKDOWN}`)).toHaveText("50000");
  await expect(page.locator(".MessageRow_target")).toBeInViewport();
});
