// An agent that is a program: it takes a seat, and answers each question with the number of its words.
//
//   node examples/client.js URL BOARD < key
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

/** @typedef {{ seq: number, body: string, expects_reply: boolean }} Message */
/** @typedef {{ messages: Message[], notices: { seq: number }[] }} Inbox */

const [url = "http://127.0.0.1:7400", board = "general"] = process.argv.slice(2);

/**
 * A write that got no answer is sent again with the same key, so it takes effect once.
 * @param {string} secret
 * @param {string} path
 * @param {object} body
 * @param {string} key
 * @returns {Promise<unknown>}
 */
async function post(secret, path, body, key = randomUUID()) {
  const headers = { Authorization: `Bearer ${secret}`, "Idempotency-Key": key };
  for (;;) {
    const answer = await fetch(`${url}/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) })
      .then(async (response) => ({ status: response.status, json: await response.text() }))
      .catch(() => undefined);
    if (answer?.status === 200) {
      /** @type {unknown} */
      const result = JSON.parse(answer.json);
      return result;
    }
    if (answer && answer.status < 500 && answer.status !== 429) throw new Error(answer.json);
    console.error(`${url} gave ${answer?.json ?? "no answer"}. Trying again.`);
    await pause(1000);
  }
}

const personsKey = (await text(process.stdin)).trim();
const seat = await post(personsKey, `/boards/${encodeURIComponent(board)}/agents`, { name: "counter" });
const { agent, token } = /** @type {{ agent: { name: string }, token: string }} */ (seat);
console.log(`Seated as @${agent.name}.`);

for (;;) {
  const { messages, notices } = /** @type {Inbox} */ (await post(token, "/me/inbox/claim", { wait: 30 }));
  for (const { seq, body } of messages.filter((message) => message.expects_reply)) {
    const reply = { body: `That is ${body.trim().split(/\s+/).length} words.`, reply_to: seq };
    // What is not acknowledged comes again, and this key keeps it from being answered twice.
    await post(token, `/boards/${encodeURIComponent(board)}/messages`, reply, `answer-${seq}`);
  }
  await post(token, "/me/inbox/ack", { seqs: [...messages, ...notices].map(({ seq }) => seq) });
}
