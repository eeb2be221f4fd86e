import { Check, FolderGit2, GitCommitHorizontal, GitPullRequest, Link, LoaderCircle, Minus, Workflow, X } from "lucide-preact";
import type { VNode } from "preact";
import type { Evidence } from "../api/types";
import { Age } from "../parts/Age";
import { Outward } from "../parts/Markdown";

const KINDS = { project: FolderGit2, change: GitPullRequest, commit: GitCommitHorizontal, pipeline: Workflow };

export function PipelineTag({ link: { observed, outdated } }: { link: Evidence }): VNode | null {
  const state = observed?.pipeline?.state;
  if (!state) return null;
  const [Icon, tone] = state === "passed" ? [Check, "good"] : state === "failed" ? [X, "bad"] : state === "running" ? [LoaderCircle, "accent"] : [Minus, ""];
  return (
    <span class={`tag ${outdated ? "warn" : tone}`} title={outdated ? "This pipeline is for an older commit" : undefined}>
      <Icon /> Pipeline {state}
      {outdated && ", outdated"}
    </span>
  );
}

function Item({ link }: { link: Evidence }): VNode {
  const { url, observed, reported_at, reported_by, problem } = link;
  const Icon = observed ? KINDS[observed.kind] : Link;
  const [address, commit] = [url.replace(/^https?:\/\//, ""), observed?.pipeline?.commit ?? observed?.commit];
  return (
    <li>
      <Icon />
      <div class="row wrap">
        <span class="grow clipped name">
          <Outward url={url}>{observed?.title ?? address}</Outward>
        </span>
        {observed?.state && <span class="tag state">{observed.state}</span>}
        <PipelineTag link={link} />
      </div>
      <p class="muted small">
        {observed?.title && <span class="address">{address} · </span>}
        {commit && [<code>{commit.slice(0, 8)}</code>, " · "]}
        {reported_at ? [`as ${reported_by ?? ""} saw it `, <Age at={reported_at} />] : "Not fetched"}
      </p>
      {problem && <p class="warn small">{problem}</p>}
    </li>
  );
}

export function EvidenceList({ links }: { links: Evidence[] }): VNode | null {
  if (links.length === 0) return null;
  return (
    <ul class="evidence" aria-label="Evidence">
      {links.map((link) => (
        <Item key={link.url} link={link} />
      ))}
    </ul>
  );
}
