// The box in which a person writes: whom its text goes to, and that none of it is lost.
import { type Page, type Route, expect } from "@playwright/test";
import { Device } from "./device";
import { bodies, button, messages, region, test } from "./machine";

test("a mistyped or removed name is refused with the nearest, and a right one needs no list of members", async ({ machine, ann, page }) => {
  const claude = await machine.agent("claude");
  await machine.agent("bob");
  machine.run("agents", "remove", "bob");
  await page.route("**/general/agents", (route) => route.abort());
  await machine.open(page);
  const box = page.getByLabel("Message general");
  const send = async (text: string): Promise<void> => {
    await box.fill(text);
    await box.press("Enter");
  };

  await send("@cluade hello");
  await expect(page.getByText("Nobody on general is called @cluade. Did you mean @claude?")).toBeVisible();
  await expect(box).toHaveValue("@cluade hello");
  await send("@claude @bob hello");
  await expect(page.getByText("Nobody on general is called @bob.")).toBeVisible();
  await send("@José hello");
  await expect(page.locator("form").getByRole("alert")).toContainText("@josé");
  await send("@Claude, hello");
  await expect(box).toHaveValue("");
  await send("@claude你好");
  await expect(box).toHaveValue("");
  await send("@types/node is out of date");
  await expect(box).toHaveValue("");
  expect(await claude.readInbox()).toMatchObject([{ to: ["@claude"] }, { to: ["@claude"] }, { to: ["all"] }]);
  expect(await ann.readInbox()).toMatchObject([{ body: "@types/node is out of date" }]);
});

test("a thread's box answers the question that waits, shows whom it is for, and heeds a name", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  const { seq: first } = (machine.run("say", "--me", "Deploy it") as { message: { seq: number } }).message;
  const question = await ann.say("Staging or prod?", { reply_to: first, expects_reply: true });
  const aside = await bob.say("The build is green", { reply_to: first });
  await Promise.all([ann.readInbox(), bob.readInbox()]);
  await machine.open(page);
  await expect(page).toHaveTitle(/^\(1\)/);
  await page.getByRole("link", { name: "2 replies" }).click();
  const thread = region(page, "Thread");
  const box = thread.getByRole("textbox");
  const audience = thread.getByLabel("Whom it is for");
  await expect(thread).toContainText("Replying to ann: Staging or prod?");
  await expect(audience).toHaveValue("@ann");

  await box.fill("@bob which build?");
  await expect(audience).toHaveValue("@bob");
  await box.press("Enter");
  await expect(box).toHaveValue("");
  expect(await bob.readInbox()).toMatchObject([{ to: ["@bob"], reply_to: aside }]);
  await expect(thread.getByRole("article").nth(1)).toContainText("Reply wanted");

  // The draft is the thread's, whichever of its messages it is opened from.
  await box.fill("Staging");
  await button(page, "Close the thread").click();
  await page.goto(`${machine.url}/#/boards/general?thread=${aside}`);
  await expect(box).toHaveValue("Staging");
  await box.press("Enter");
  await expect(page).toHaveTitle("general · aboard");
  expect(await ann.readInbox()).toMatchObject([{ body: "Staging", to: ["@ann"], reply_to: question }]);
  await expect(thread.getByRole("article").nth(1)).not.toContainText("Reply wanted");
});

test("two tabs keep their own drafts, and the same word from each is sent twice", async ({ machine, ann, page, context }) => {
  await machine.open(page);
  const box = page.getByLabel("Message general");
  await box.fill("continue");
  const second = await context.newPage();
  await second.goto(page.url());
  const otherBox = second.getByLabel("Message general");
  await expect(otherBox).toHaveValue("continue");
  await otherBox.press("Enter");
  await expect(otherBox).toHaveValue("");
  await box.press("Enter");
  await expect(bodies(page)).toHaveText(["continue", "continue"]);
  expect(await ann.readInbox()).toHaveLength(2);

  await box.fill("A long thought");
  await otherBox.fill("Quick one");
  await otherBox.press("Enter");
  await expect(otherBox).toHaveValue("");
  await page.reload();
  await expect(box).toHaveValue("A long thought");
  await page.close();
  await second.reload();
  await expect(otherBox).toHaveValue("A long thought");
});

test("a form's text outlasts a click outside, Escape and a reload", async ({ machine, ann, page }) => {
  await Device.enrol(machine, "laptop", "/code/payments");
  machine.run("task", "new", "Write the schema");
  await machine.open(page);
  for (const [path, opener, label] of [
    ["tasks", "New task", "Goal"],
    ["tasks/T-1", "Start on a device", "Prompt"],
  ] as const) {
    await page.goto(`${machine.url}/#/boards/${ann.board}/${path}`);
    await button(page, opener).click();
    await page.getByLabel(label).fill("Ten minutes of typing");
    await page.mouse.click(5, 5);
    await expect(page.getByLabel(label)).toBeVisible();
    await page.keyboard.press("Escape");
    await page.reload();
    await button(page, opener).click();
    await expect(page.getByLabel(label)).toHaveValue("Ten minutes of typing");
    await button(page, "Discard").click();
    await button(page, opener).click();
    await expect(page.getByLabel(label)).not.toHaveValue("Ten minutes of typing");
  }
});

test("a send that hangs says so, gives up, and can be sent again", async ({ machine, ann, page }) => {
  await page.clock.install();
  await machine.open(page);
  await page.route("**/general/messages", () => undefined, { times: 1 });
  const box = page.getByLabel("Message general");
  await box.fill("Anybody there?");
  await box.press("Enter");
  await expect(page.getByText("Sending…")).toBeVisible();
  await page.clock.fastForward(15_000);
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await expect(box).toBeEditable();
  await box.press("Enter");
  await expect(box).toHaveValue("");
  expect(await ann.readInbox()).toHaveLength(1);
});

test("while an input method composes, Enter, Escape and the arrows are its own", async ({ machine, ann, page, context }) => {
  const seq = await ann.say("どうですか");
  await machine.open(page, `boards/general?thread=${seq}`);
  const box = region(page, "Thread").getByRole("textbox");
  await expect(box).toBeFocused();
  const browser = await context.newCDPSession(page);
  await browser.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await expect(box).toHaveValue("にほん");
  // A message that comes meanwhile draws the box again.
  await ann.say("まだですか", { reply_to: seq, to: ["@alex"] });
  await expect(region(page, "Thread").getByRole("article")).toHaveCount(2);
  for (const key of ["ArrowUp", "Escape", "Enter"]) {
    await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, code: key, windowsVirtualKeyCode: 229 });
  }
  await browser.send("Input.insertText", { text: "日本" });
  await expect(box).toHaveValue("日本");
  await page.keyboard.press("Enter");
  await expect(box).toHaveValue("");
  expect(await ann.readInbox()).toMatchObject([{ body: "日本", reply_to: seq }]);
});

test("a message is retracted, and a credential is sent only on purpose", async ({ machine, ann, page }) => {
  await machine.open(page);
  await page.getByLabel("Message general").fill(`Is ${machine.key} still good?`);
  await button(page, "Reply wanted").click();
  await button(page, "Send").click();
  await button(page, "Send it anyway").click();
  await expect(messages(page)).toContainText("Reply wanted");

  await messages(page).hover();
  await button(messages(page), "More").click();
  await button(page, "Retract…").click();
  await button(page, "Retract it").click();
  await expect(messages(page)).toContainText("This message was retracted.");
  await expect(messages(page)).not.toContainText("Reply wanted");
  expect(await ann.readInbox()).toEqual([]);
});

test("a name that is typed in full, or after a wide @, goes to that member", async ({ machine, ann, page }) => {
  await machine.agent("claude-2");
  const claude = await machine.agent("claude");
  await machine.open(page);
  const box = page.getByLabel("Message general");
  await box.fill("@claude");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["claude", "claude-2"]);
  await box.press("Enter");
  await expect(box).toHaveValue("@claude ");
  await box.fill("＠claude お願いします");
  await box.press("Enter");
  await expect(box).toHaveValue("");
  expect(await claude.readInbox()).toMatchObject([{ to: ["@claude"] }]);
  expect(await ann.readInbox()).toEqual([]);
});

/** Holds the next request to `url`. Gives it once the page has made it. */
function holdNextRequest(page: Page, url: string): Promise<Route> {
  return new Promise((resolve) => void page.route(url, resolve, { times: 1 }));
}

test("a slow send does not wipe what was typed after it", async ({ machine, ann, page }) => {
  await machine.open(page);
  const held = holdNextRequest(page, "**/general/messages");
  const box = page.getByLabel("Message general");
  await box.fill("First");
  await box.press("Enter");
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(box).toBeHidden();
  await page.goBack();
  await box.fill("Second");
  const answered = page.waitForEvent("requestfinished", (request) => request.method() === "POST");
  await (await held).continue();
  await answered;
  await expect(bodies(page)).toHaveText(["First"]);
  await expect(box).toHaveValue("Second");
  expect(await ann.readInbox()).toHaveLength(1);
});

test("a slow form that was closed still says how it went, and leaves the next dialog open", async ({ machine, ann, page }) => {
  await machine.open(page, `boards/${ann.board}/tasks`);
  for (const outcome of ["abort", "continue"] as const) {
    const held = holdNextRequest(page, "**/general/tasks");
    await button(page, "New task").click();
    await page.getByLabel("Title").fill("Write the schema");
    await page.keyboard.press("Enter");
    const request = await held;
    await page.keyboard.press("Escape");
    await button(page, "New board").click();
    await request[outcome]();
    await expect(page.getByText(outcome === "abort" ? "The server did not answer." : "Made T-1")).toBeVisible();
    await button(page, "Discard").click();
  }
});

test("a draft outlasts a change of handle", async ({ machine, ann, page }) => {
  await machine.open(page, `boards/${ann.board}`);
  await page.getByLabel("Message general").fill("Half a thought");
  await button(page, "alex: settings").click();
  await button(page, "Change your handle…").click();
  await page.getByRole("textbox", { name: "Handle" }).fill("sam");
  await button(page, "Rename").click();
  await expect(button(page, "sam: settings")).toBeVisible();
  await expect(page.getByLabel("Message general")).toHaveValue("Half a thought");
});
