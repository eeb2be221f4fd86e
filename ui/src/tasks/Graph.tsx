// The tasks' dependencies, from left to right.
import { Network } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Task } from "../api/types";
import { Empty } from "../parts/Empty";
import { Scroller } from "../parts/Scroller";
import { LazyScript } from "../state/lazy";
import { Card } from "./Card";
import styles from "./Graph.module.css";

const CARD_WIDTH = 220;
const CARD_HEIGHT = 84;
const MARGIN = 24;
/** Laying out more would hold up the page. */
const MAX_TASKS = 150;

const layoutScript = new LazyScript(() => import("./layout"));

type LayoutScript = typeof import("./layout");

interface Point {
  x: number;
  y: number;
}

interface Arrangement {
  size: Point;
  centres: Map<string, Point>;
  edges: { path: string; isMet: boolean }[];
}

function arrange({ Graph: Layout, layout }: LayoutScript, tasks: Task[]): Arrangement {
  const graph = new Layout<
    { width?: number; height?: number } & object,
    Partial<Point> & { width: number; height: number },
    { points?: Point[] }
  >();
  graph.setGraph({ rankdir: "LR", nodesep: 18, ranksep: 56, marginx: MARGIN, marginy: MARGIN } as object);
  for (const { ref } of tasks) graph.setNode(ref, { width: CARD_WIDTH, height: CARD_HEIGHT });
  const pairs = tasks.flatMap((task) => task.needs.filter((needed) => graph.hasNode(needed)).map((needed) => ({ needed, task })));
  for (const { needed, task } of pairs) graph.setEdge(needed, task.ref, {});
  layout(graph);
  const centres = new Map(tasks.map(({ ref }) => [ref, { x: graph.node(ref).x ?? 0, y: graph.node(ref).y ?? 0 }]));
  const edges = pairs.map(({ needed, task }) => {
    const side = (ref: string, sign: number): Point => ({
      x: (centres.get(ref)?.x ?? 0) + (sign * CARD_WIDTH) / 2,
      y: centres.get(ref)?.y ?? 0,
    });
    // Every other point is in a column of cards, which the line must pass between.
    const between = (graph.edge(needed, task.ref).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    const points = [
      side(needed, 1),
      ...between.flatMap(({ x, y }) => [
        { x: x - CARD_WIDTH / 2, y },
        { x: x + CARD_WIDTH / 2, y },
      ]),
      side(task.ref, -1),
    ];
    const curve = (to: Point, index: number): string => {
      const from = points[index - 1];
      return from ? `C${(from.x + to.x) / 2} ${from.y} ${(from.x + to.x) / 2 - 8} ${to.y} ${to.x - 1} ${to.y}` : `M${to.x} ${to.y}`;
    };
    return { path: points.map(curve).join(""), isMet: !task.blocked_by.includes(needed) };
  });
  return { size: { x: graph.graph().width ?? 0, y: graph.graph().height ?? 0 }, centres, edges };
}

function Picture({ script, board, tasks }: { script: LayoutScript; board: string; tasks: Task[] }): VNode {
  const needed = new Set(tasks.flatMap(({ needs }) => needs));
  const joined = tasks.filter(({ ref, needs }) => needed.has(ref) || needs.length > 0);
  const shown = joined.slice(0, MAX_TASKS);
  const { size, centres, edges } = useMemo(
    () => arrange(script, shown),
    [JSON.stringify(shown.map((task) => [task.ref, task.needs, task.blocked_by]))],
  );
  if (shown.length === 0) {
    return (
      <Empty icon={Network} title="No task waits for another">
        <p>Once one does, the order of the work is drawn here.</p>
      </Empty>
    );
  }
  return (
    <Scroller positionKey={`graph:${board}`} label="The order of the work" class={styles.canvas}>
      {joined.length > MAX_TASKS && <p class="banner">The first {MAX_TASKS} are drawn.</p>}
      <div class={styles.graph} style={{ width: `${size.x}px`, height: `${size.y}px` }}>
        <svg width={size.x} height={size.y} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M1 1 7 4 1 7Z" />
          </marker>
          {edges.map(({ path, isMet }) => (
            <path key={path} class={isMet ? `${styles.edge} ${styles.met}` : styles.edge} d={path} marker-end="url(#arrow)" />
          ))}
        </svg>
        <ul class={styles.nodes} aria-label="Dependencies">
          {shown.map((task) => {
            const { x, y } = centres.get(task.ref) ?? { x: 0, y: 0 };
            return (
              <li
                key={task.ref}
                style={{
                  left: `${x - CARD_WIDTH / 2}px`,
                  top: `${y - CARD_HEIGHT / 2}px`,
                  width: `${CARD_WIDTH}px`,
                  height: `${CARD_HEIGHT}px`,
                }}
              >
                <Card task={task} isBrief />
                {task.needs.length > 0 && <span class="unseen">Waits for {task.needs.join(", ")}</span>}
              </li>
            );
          })}
        </ul>
      </div>
    </Scroller>
  );
}

export function Graph({ board, tasks }: { board: string; tasks: Task[] }): VNode | null {
  const script = layoutScript.use();
  if (script) return <Picture script={script} board={board} tasks={tasks} />;
  return layoutScript.hasFailed.value ? <Empty icon={Network} title="The picture could not be fetched. Reload the page" /> : null;
}
