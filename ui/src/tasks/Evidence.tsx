import {
  Check,
  FolderGit2,
  GitCommitHorizontal,
  GitPullRequest,
  Link,
  LoaderCircle,
  type LucideIcon,
  Minus,
  TriangleAlert,
  Workflow,
  X,
} from "lucide-preact";
import type { VNode } from "preact";
import type { Evidence, PipelineState } from "../api/types";
import { ExternalLink } from "../markdown/ExternalLink";
import { Age } from "../parts/Age";
import { attributed } from "../parts/sender";
import styles from "./Evidence.module.css";

const KINDS = { project: FolderGit2, change: GitPullRequest, commit: GitCommitHorizontal, pipeline: Workflow };

interface StatusTag {
  text: string;
  Icon: LucideIcon;
  tone: string;
}

type LinkStatus = PipelineState | "unreachable" | "outdated";

/** The worst comes first. */
const STATUSES: Record<LinkStatus, StatusTag> = {
  failed: { text: "Pipeline failed", Icon: X, tone: "bad" },
  unreachable: { text: "Cannot be checked", Icon: TriangleAlert, tone: "warn" },
  cancelled: { text: "Pipeline cancelled", Icon: Minus, tone: "warn" },
  outdated: { text: "Pipeline outdated", Icon: TriangleAlert, tone: "warn" },
  unknown: { text: "Pipeline state unknown", Icon: Minus, tone: "" },
  manual: { text: "Pipeline needs a start", Icon: Minus, tone: "" },
  pending: { text: "Pipeline pending", Icon: LoaderCircle, tone: "" },
  running: { text: "Pipeline running", Icon: LoaderCircle, tone: "accent" },
  skipped: { text: "Pipeline skipped", Icon: Minus, tone: "" },
  passed: { text: "Pipeline passed", Icon: Check, tone: "good" },
};

/** A pass counts only if it is for the newest commit, and the forge still answers. None for a link with nothing to tell. */
function statusOf({ observed, outdated, problem }: Evidence): LinkStatus | undefined {
  const state = observed?.pipeline?.state;
  if (state === "failed") return state;
  if (problem) return "unreachable";
  return state && outdated ? "outdated" : state;
}

export function worstLink(links: Evidence[]): Evidence | undefined {
  const worst = Object.keys(STATUSES).find((status) => links.some((link) => statusOf(link) === status));
  return worst === undefined ? undefined : links.find((link) => statusOf(link) === worst);
}

export function PipelineTag({ link }: { link: Evidence }): VNode | null {
  const status = statusOf(link);
  if (!status) return null;
  const { text, Icon, tone } = STATUSES[status];
  return (
    <span class={`tag ${tone}`} title={link.problem ?? undefined}>
      <Icon /> {text}
    </span>
  );
}

interface Props {
  links: Evidence[];
  /** Without this, a link has no button to remove it. */
  onRemove?: (url: string) => void;
}

function Item({ link, onRemove }: { link: Evidence; onRemove: Props["onRemove"] }): VNode {
  const { url, observed, reported_at, outdated, problem } = link;
  const Icon = observed ? KINDS[observed.kind] : Link;
  const address = url.replace(/^https?:\/\//, "");
  const pipeline = observed?.pipeline;
  const commit = pipeline?.commit ?? observed?.commit;
  return (
    <li class={styles.link}>
      <Icon />
      <div class={`row wrap ${styles.heading}`}>
        <span class={`grow clipped ${styles.name}`}>
          <ExternalLink url={url}>{observed?.title ?? address}</ExternalLink>
        </span>
        {observed?.state && <span class="tag state">{observed.state}</span>}
        <PipelineTag link={link} />
        {onRemove && (
          <button
            type="button"
            class="button quiet icon"
            aria-label={`Remove the link to ${address}`}
            title="Remove the link"
            onClick={() => onRemove(url)}
          >
            <X />
          </button>
        )}
      </div>
      <p class="muted small">
        {observed?.title && `${address} · `}
        {commit && [<code>{commit.slice(0, 8)}</code>, " · "]}
        {reported_at ? ["checked ", <Age at={reported_at} />] : "Not checked"} · added by {attributed(link.linked_by, link.sender)}
      </p>
      {pipeline && outdated && <p class="warn small">Its last pipeline ({pipeline.state}) is for an older commit.</p>}
      {problem && (
        <p class="warn small">
          {problem} {pipeline && `At the last check, its pipeline was “${pipeline.state}”.`}
        </p>
      )}
    </li>
  );
}

export function EvidenceList({ links, onRemove }: Props): VNode | null {
  if (links.length === 0) return null;
  return (
    <ul class={styles.evidence} aria-label="Evidence">
      {links.map((link) => (
        <Item key={link.url} link={link} onRemove={onRemove} />
      ))}
    </ul>
  );
}
