// A session's captured transcript, a page at a time.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { Generation, HistoryEntry, Session } from "../api/types";
import { Age } from "../parts/Age";
import { Dialog, closeDialog, dialog } from "../parts/Dialog";
import { Markdown } from "../parts/Markdown";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { attempt } from "../state/action";
import { useDeviceData } from "./data";

const PAGE = 100;
const VOICES: Record<HistoryEntry["role"], string> = { user: "Prompt", assistant: "Model", tool_call: "Tool call", tool_result: "Result" };

function Entry({ entry: { role, subagent, text }, board }: { entry: HistoryEntry; board: string }): VNode {
  const label = `${VOICES[role]}${subagent ? ` · subagent ${subagent}` : ""}`;
  if (role === "tool_call" || role === "tool_result") {
    return (
      <details>
        <summary class="clipped muted small">
          <b>{label}</b> <code>{text.slice(0, 200)}</code>
        </summary>
        <pre class="verbatim">{text}</pre>
      </details>
    );
  }
  return (
    <>
      <b class="muted small">{label}</b>
      {role === "assistant" ? <Markdown text={text} board={board} /> : <p class="typed">{text}</p>}
    </>
  );
}

function Coverage({ of: { coverage, provenance, stored_at, entries } }: { of: Generation }): VNode {
  return (
    <div class="stack panel coverage">
      <p class="row wrap">
        <span class={`tag state ${coverage === "complete" ? "good" : "warn"}`}>{coverage}</span>
        <span>
          {entries} entries, captured {stored_at && <Age at={stored_at} />}, with {provenance?.masked} masked
        </span>
      </p>
      {provenance?.gaps.map(({ why }) => (
        <p key={why} class="warn">
          {why}
        </p>
      ))}
      <p class="muted small">
        From {provenance?.source_bytes.toLocaleString()} bytes of <code>{provenance?.source}</code>, SHA-256 <code>{provenance?.source_digest}</code>
      </p>
    </div>
  );
}

export function Reader({ session: { id, board, device } }: { session: Session }): VNode {
  const [place, path] = [useSignal<{ generation?: number; after: number }>({ after: 0 }), { session: id }];
  const live = useDeviceData(() => answer(api.GET("/v1/sessions/{session}/history", { params: { path, query: { ...place.value, limit: PAGE } } })), [place.value]);
  const page = live.data.value;
  if (!page) return <Problem of={live.problem.value} />;
  const { generation, generations, entries, after } = page;
  const [stored, latest] = [generations.filter(({ state }) => state === "stored"), generations.at(-1)];
  const change = (work: Promise<unknown>): void => void attempt(() => work.then(() => (place.value = { after: 0 })));
  const erase = (): void => {
    closeDialog();
    change(answer(api.DELETE("/v1/sessions/{session}/history", { params: { path } })));
  };
  const confirm = (
    <Dialog title={`Delete the history of ${id}?`}>
      <p>Every generation goes from the server for good. The transcript on its device stays.</p>
      <div class="actions">
        <button type="button" class="button danger" onClick={erase}>
          Delete it
        </button>
      </div>
    </Dialog>
  );
  const turn = (by: number): void => void (place.value = { generation: generation?.number, after: after + by });
  return (
    <>
      <div class="row wrap">
        <button type="button" class="button" disabled={!device || latest?.state === "pending"} onClick={() => change(answer(api.POST("/v1/sessions/{session}/history", { params: { path } })))}>
          Capture it now
        </button>
        {generation && stored.length > 1 && (
          <Select label="Generation" value={String(generation.number)} options={stored.map(({ number }) => [String(number), `Generation ${number}`] as const)} onPick={(number) => (place.value = { generation: Number(number), after: 0 })} />
        )}
        {stored.length > 0 && (
          <button type="button" class="button quiet" onClick={() => (dialog.value = confirm)}>
            Delete…
          </button>
        )}
      </div>
      <div role="status">
        {latest?.state === "pending" && <p class="muted">Waiting for {device} to send it.</p>}
        {latest?.state === "refused" && <p class="problem">{latest.problem}</p>}
        {!latest && <p class="muted">Nothing of its conversation is on the server.</p>}
      </div>
      {generation && <Coverage of={generation} />}
      <ol class="stack entries-read" start={after + 1}>
        {entries.map((entry, index) => (
          <li key={after + index}>
            <Entry entry={entry} board={board ?? ""} />
          </li>
        ))}
      </ol>
      {generation && generation.entries > PAGE && (
        <div class="row">
          <button type="button" class="button" disabled={after === 0} onClick={() => turn(-PAGE)}>
            Earlier
          </button>
          <button type="button" class="button" disabled={after + PAGE >= generation.entries} onClick={() => turn(PAGE)}>
            Later
          </button>
          <span class="muted small">
            {after + 1} to {after + entries.length} of {generation.entries}
          </span>
        </div>
      )}
    </>
  );
}
