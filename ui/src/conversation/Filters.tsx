import { X } from "lucide-preact";
import type { VNode } from "preact";
import type { MessageQuery } from "../api/types";
import { SearchBox } from "../parts/SearchBox";
import { Select } from "../parts/Select";
import { type OpenBoard, memberNames } from "../state/openBoard";
import { go, href, route } from "../state/route";

const VIEWS = [
  [undefined, "All"],
  ["to-me", "To me"],
  ["threads", "Threads"],
] as const;

export function filterIn(query: URLSearchParams): MessageQuery {
  const show = query.get("show");
  const from = query.get("from") ?? undefined;
  const task = query.get("task") ?? undefined;
  return { from, task, to_me: show === "to-me" || undefined, threads: show === "threads" || undefined };
}

export function Filters({ openBoard }: { openBoard: OpenBoard }): VNode {
  const { query } = route.value;
  const { from, task } = filterIn(query);
  const show = query.get("show") ?? undefined;
  const words = query.get("q") ?? "";
  const changed = (change: Record<string, string | undefined>): string =>
    href(["boards", openBoard.board.name], { show, from: from ?? undefined, task: task ?? undefined, ...change });
  const senders = new Set([...memberNames(openBoard), ...(from ? [from] : [])]);
  return (
    <div class="toolbar">
      <nav class="segments" aria-label="Filter">
        {VIEWS.map(([view, text]) => (
          <a key={text} href={changed({ show: view })} aria-current={view === show && !words}>
            {text}
          </a>
        ))}
      </nav>
      <Select
        label="Sender"
        value={from ?? ""}
        options={[["", "From anybody"], ...[...senders].map((name) => [name, `From ${name}`] as const)]}
        onPick={(name) => go(changed({ from: name, q: words }))}
      />
      {task && (
        <a class="tag accent" href={changed({ task: undefined })} aria-label={`About ${task}: remove this filter`}>
          About {task} <X />
        </a>
      )}
      <SearchBox label="Search the messages" words={words} onSearch={(q) => go(changed({ q, show: undefined, task: undefined }))} />
    </div>
  );
}
