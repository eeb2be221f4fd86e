// The person's side of `tests/it/live/view.rs`, which runs a real Claude Code with a scripted model, and starts this.
import { expect, test } from "@playwright/test";
import { bodies, button, messages, region } from "./machine";

test("a real session's presence and receipts show, and an answer wakes it", { tag: "@harness" }, async ({ page }) => {
  await page.goto(process.env.SIGN_IN_LINK ?? "SIGN_IN_LINK is not set");
  const agent = region(page, "Who is here").getByRole("listitem").filter({ hasText: "claude" });
  await expect(agent).toContainText("Idle");
  await page.getByLabel(/^Message /).fill("@claude Deploy the branch");
  await page.keyboard.press("Enter");

  const sent = messages(page).first();
  await expect(agent).toContainText("Working");
  await expect(sent).toContainText("claude: handed over, not yet read");
  // The model holds its first reply back until it sees this.
  await sent.hover();
  await button(sent, "React").click();
  await button(page, "👀").click();
  await expect(sent).toContainText("claude: received");
  await expect(page).toHaveTitle(/^\(1\)/);
  await expect(agent).toContainText("Idle");

  await page.getByRole("link", { name: "Needs you" }).click();
  await page.getByLabel("Your own words").fill("After lunch");
  await button(page, "To staging").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await page.goBack();
  await expect(bodies(page).last()).toHaveText("It is deployed.");
  await expect(messages(page).filter({ hasText: "After lunch" })).toContainText("claude: received");

  // Claude Code's transcript has both wakes as its user's turns.
  await page.getByRole("link", { name: "Devices" }).click();
  await expect(page.getByText("aboard device allow --project . --harness claude-code")).toBeVisible();
  await page.getByRole("link", { name: "on laptop" }).click();
  await button(page, "Capture it now").click();
  const entries = page.getByRole("list", { name: "Transcript" }).getByRole("listitem");
  await expect(entries.filter({ hasText: "After lunch" }).locator("b")).toHaveText(["From aboard"]);
  await expect(entries.filter({ hasText: "Deploy the branch" }).locator("b")).toHaveText(["From aboard"]);
});
