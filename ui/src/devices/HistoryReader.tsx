// A session's captured transcript, a page at a time. The API calls each capture a generation.
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Generation, HistoryEntry, Session } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { counted } from "../parts/wording";
import { useAction } from "../state/action";
import { useLatest } from "../state/live";
import { currentHrefWith, numberIn, replace, route } from "../state/route";
import { useDeviceData } from "./data";
import styles from "./HistoryReader.module.css";
import { passagesOf } from "./passages";

const PAGE_SIZE = 100;
const ROLE_LABELS: Record<HistoryEntry["role"], string> = {
  user: "Prompt",
  assistant: "Model",
  tool_call: "Tool call",
  tool_result: "Result",
};

function Entry({ entry: { role, subagent, text }, board }: { entry: HistoryEntry; board: string }): VNode {
  const suffix = subagent ? ` · subagent ${subagent}` : "";
  const label = ROLE_LABELS[role] + suffix;
  if (role === "assistant") {
    return (
      <div>
        <b class="muted small">{label}</b>
        <MarkdownWithExactText text={text} board={board} />
      </div>
    );
  }
  if (role === "user") {
    const passages = passagesOf(text).map((passage) => (
      <div class={passage.isFromAboard ? styles.fromAboard : undefined}>
        <b class="muted small">{passage.isFromAboard ? `From aboard${suffix}` : label}</b>
        <p class="typed">{passage.text}</p>
      </div>
    ));
    return <>{passages}</>;
  }
  return (
    <details>
      <summary class={`clipped muted small ${styles.summary}`}>
        <b>{label}</b> <code>{text.slice(0, 200)}</code>
      </summary>
      <pre class="verbatim">{text}</pre>
    </details>
  );
}

function Coverage({ of: { coverage, provenance, stored_at, entries } }: { of: Generation }): VNode {
  const masked = provenance?.masked ?? 0;
  return (
    <div class={`stack panel ${styles.coverage}`}>
      <p class="row wrap">
        <span class={`tag state ${coverage === "complete" ? "good" : "warn"}`}>{coverage}</span>
        <span>
          {counted(entries, "entry", "entries")}, captured {stored_at && <Age at={stored_at} />}
          {masked > 0 && `, with ${counted(masked, "credential")} masked`}
        </span>
      </p>
      {provenance?.gaps.map(({ why }) => (
        <p key={why} class="warn">
          {why}
        </p>
      ))}
      <p class="muted small">
        From {counted(provenance?.source_bytes ?? 0, "byte")} of <code>{provenance?.source}</code>, SHA-256{" "}
        <code>{provenance?.source_digest}</code>
      </p>
    </div>
  );
}

/** The capture and the page are in the address, so that a reload keeps them. With neither, it shows the start of the newest. */
function show(capture?: number, after?: number): void {
  replace(currentHrefWith({ capture, after }));
}

function DeleteHistoryDialog({ session }: { session: string }): VNode {
  const submit = async (): Promise<string> => {
    await dataOf(api.DELETE("/v1/sessions/{session}/history", { params: { path: { session } } }));
    show();
    return `Deleted the history of ${session}`;
  };
  return (
    <FormDialog title={`Delete the history of ${session}?`} verb="Delete it" isDangerous submit={submit}>
      <p class="muted">Every capture of it goes from the server for good. Nothing on its device is touched.</p>
    </FormDialog>
  );
}

function Pager({ generation, after, shown }: { generation: Generation; after: number; shown: number }): VNode | null {
  if (generation.entries <= PAGE_SIZE) return null;
  const showPage = (event: Event, to: number): void => {
    show(generation.number, to);
    (event.target as Element).closest("section")?.scrollIntoView();
  };
  return (
    <div class="row">
      <button
        type="button"
        class="button"
        data-repeats
        disabled={after === 0}
        onClick={(event) => showPage(event, Math.max(after - PAGE_SIZE, 0))}
      >
        Earlier
      </button>
      <button
        type="button"
        class="button"
        data-repeats
        disabled={after + PAGE_SIZE >= generation.entries}
        onClick={(event) => showPage(event, after + PAGE_SIZE)}
      >
        Later
      </button>
      <span class="muted small">
        {after + 1} to {after + shown} of {generation.entries}
      </span>
    </div>
  );
}

export function HistoryReader({ session: { id, board, device, gone } }: { session: Session }): VNode {
  const path = { session: id };
  const query = {
    generation: numberIn(route.value.query.get("capture")),
    after: numberIn(route.value.query.get("after")),
    limit: PAGE_SIZE,
  };
  const live = useDeviceData(
    () => dataOf(api.GET("/v1/sessions/{session}/history", { params: { path, query } })),
    [query.generation, query.after],
  );
  const page = useLatest(live);
  const action = useAction();
  if (!page) return <Problem of={live.problem.value} />;
  const { generation, generations, entries, after } = page;
  const stored = generations.filter(({ state }) => state === "stored");
  const latest = generations.at(-1);
  const capture = (): void => action.run(() => dataOf(api.POST("/v1/sessions/{session}/history", { params: { path } })).then(() => show()));
  return (
    <>
      <div class="row wrap">
        {device && !gone && (
          <button type="button" class="button" disabled={latest?.state === "pending"} onClick={capture}>
            Capture it now
          </button>
        )}
        {generation && stored.length > 1 && (
          <Select
            label="Which capture"
            value={String(generation.number)}
            options={stored.map(({ number }) => [String(number), `Capture ${number}`] as const)}
            onPick={(number) => show(Number(number))}
          />
        )}
        {stored.length > 0 && (
          <button type="button" class="button danger" onClick={() => (dialog.value = <DeleteHistoryDialog session={id} />)}>
            Delete…
          </button>
        )}
      </div>
      <Problem of={action.problem} />
      <div role="status">
        {latest?.state === "pending" && <p class="muted">Waiting for {device} to send it.</p>}
        {latest?.state === "refused" && <p class="banner inset">{latest.problem}</p>}
        {!latest && <p class="muted">Nothing of its conversation is on the server.</p>}
      </div>
      {generation && <Coverage of={generation} />}
      <ol class="stack" start={after + 1} aria-label="Transcript">
        {entries.map((entry, index) => (
          <li key={after + index} class="stack">
            <Entry entry={entry} board={board ?? ""} />
          </li>
        ))}
      </ol>
      {generation && <Pager generation={generation} after={after} shown={entries.length} />}
    </>
  );
}
