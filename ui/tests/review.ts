// Code that waits for a review, and agents that stand still for each kind of reason.
import { expect } from "@playwright/test";
import { type Machine, type Member, button } from "./machine";
import { OWN, Repository } from "./repository";
import { type Screen, screenMaker } from "./scene";

const BEFORE = `use uuid::Uuid;

/// Charges a customer once.
pub async fn charge(provider: &Provider, charge: &Charge) -> Result<Receipt> {
    let request = Request::new(charge.amount, "EUR");
    let key = Uuid::new_v4();
    provider.charge(&request, key).await
}
`;
const AFTER = `const MAX_ATTEMPTS: u32 = 5;

/// Charges a customer once, however often the provider times out. The key is the one that was stored with the charge.
pub async fn charge(provider: &Provider, charge: &Charge) -> Result<Receipt> {
    let request = Request::new(charge.amount, "EUR");
    for attempt in 1..MAX_ATTEMPTS {
        match provider.charge(&request, charge.idempotency_key).await {
            Err(Error::Timeout) => sleep(backoff(attempt)).await,
            outcome => return outcome,
        }
    }
    Err(Error::GaveUp)
}
`;

async function reports(machine: Machine): Promise<void> {
  const repository = new Repository(machine, { "src/retry.rs": BEFORE, "docs/old.md": "# Retries\n" }, "payments");
  for (const agent of ["codex", "omp"]) repository.addWorktree(agent);
  repository.begin("codex", "Retry timed-out charges with backoff", "--accept", "A retry uses the **same** key", "--priority", "high");
  repository.commit("codex", {
    "src/retry.rs": AFTER,
    "docs/old.md": null,
    "docs/retries.md": "# Retries\n",
    "docs/flow.png": Buffer.from([0x89, 0, 1]),
    "scripts/drain.py": `def drain(queue):\r\n    """Waits for it to empty."""\r\n    return queue.wait(timeout=30)  # ${"seconds ".repeat(90)}\r\n`,
  });
  repository.write("codex", { "notes.txt": "Left over" });
  repository.report("codex", "T-1", "Retries reuse the stored key, and stop after 5 attempts.");
  repository.begin("omp", "Charge in the customer’s currency");
  repository.commit("omp", { "src/retry.rs": BEFORE.replace('"EUR"', "charge.currency") });
  repository.commit(OWN, { "src/retry.rs": BEFORE.replace("EUR", "USD") });
  repository.report("omp", "T-2", "The currency now comes from the charge.");
  const body = { commit: (await machine.task("T-2", "payments")).code?.commit ?? "" };
  await machine.person.POST("/v1/boards/{board}/tasks/{task}/merge", { params: { path: { board: "payments", task: "T-2" } }, body });
}

export async function setReviewScene(machine: Machine): Promise<void> {
  machine.run("board", "new", "payments");
  machine.run("board", "tasks", "--idle-after", "1s");
  const seat = (name: string): Promise<Member> => machine.agent(name, { board: "payments", harness: "codex" });
  const [codex, omp, ida, lee, eve] = await Promise.all([seat("codex"), seat("omp"), seat("ida"), seat("lee"), seat("eve")]);
  await reports(machine);
  await codex.say("T-1 is ready. It touches the same lines as T-2.");
  for (const [name, title] of Object.entries({ ida: "Backfill keys", lee: "Alert on the queue", eve: "Load-test the worker" })) {
    const { task } = machine.run("task", "new", title) as { task: { ref: string } };
    machine.run("task", "claim", task.ref, "--as", name);
  }
  machine.run("task", "new", "Document retries for support", "--priority", "urgent");
  const request = { id: "P-3fa91c2e77b0", tool: "Bash", summary: "git push origin retry-worker", exact: true };
  await codex.reportPresence("waiting", { dialog: "permission", requests: [request] });
  await omp.reportPresence("idle");
  await ida.reportPresence("idle", { last_words: "I could not commit. May I?", refused: ["git commit -am Backfill"] });
  await lee.reportPresence("limited", {
    failure: { why: "429: rate limit reached", next_try: new Date(Date.now() + 600_000).toISOString() },
  });
  await eve.reportPresence("working");
  await eve.reportPresence("no_session");
  await expect.poll(() => JSON.stringify(machine.run("attention"))).toContain('"exited"');
}

export function reviewScreens(machine: Machine): Screen[] {
  const at = screenMaker(machine);
  const [, showNeeds] = at("stalls", "needs-you", "eve has exited");
  const [, showChanges] = at("changes", "boards/payments/tasks/T-1/changes", "MAX_ATTEMPTS");
  return [
    [
      "stalls",
      async (page) => {
        await showNeeds(page);
        await page.getByText("eve has exited").scrollIntoViewIfNeeded();
      },
    ],
    at("steps", "boards/payments", "earlier steps"),
    at("reported-code", "boards/payments/tasks/T-2", "Waiting for your machine"),
    [
      "changes",
      async (page) => {
        await showChanges(page);
        await expect(page.locator(".FileDiff_keyword").first()).toBeVisible();
        await button(page, "Comment on line 6").click();
        await page.getByLabel("Your comment on").fill("This makes four attempts, not five.");
        await button(page, "Reject with 1 comment…").click();
      },
    ],
  ];
}
