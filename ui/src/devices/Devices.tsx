import { Laptop } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import { Copyable } from "../parts/Copyable";
import { Empty } from "../parts/Empty";
import { TitledSection } from "../parts/TitledSection";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { Header, NotFound } from "../shell/Screen";
import { useLatest } from "../state/live";
import { currentHrefWith, numberIn, replace, route } from "../state/route";
import { useDeviceData, useDevices } from "./data";
import { DeviceCards } from "./DeviceCard";
import { DispatchPage, DispatchRows } from "./Dispatch";
import { SessionPage } from "./SessionPage";
import { SessionRows } from "./Sessions";
import sheet from "./Sheet.module.css";

const FIRST_SESSIONS = 100;
const FIRST_DISPATCHES = 10;
/** The server's longest page. */
const MAX_PAGE_SIZE = 1000;

/** A list's length is in the address, under `name`, so that Back and a reload keep it. */
function lengthOf(name: string, atFirst: number): number {
  return Math.min(numberIn(route.value.query.get(name)) ?? atFirst, MAX_PAGE_SIZE);
}

function Older({ name, limit }: { name: string; limit: number }): VNode | null {
  if (limit === MAX_PAGE_SIZE) return null;
  return (
    <button type="button" class="button" onClick={() => replace(currentHrefWith({ [name]: limit * 3 }))}>
      Older {name}
    </button>
  );
}

function Overview(): VNode {
  const devices = useDevices();
  const sessionQuery = { limit: lengthOf("sessions", FIRST_SESSIONS), all: route.value.query.has("gone") };
  const dispatchQuery = { limit: lengthOf("dispatches", FIRST_DISPATCHES) };
  const sessionPage = useLatest(
    useDeviceData(() => dataOf(api.GET("/v1/sessions", { params: { query: sessionQuery } })), [sessionQuery.limit, sessionQuery.all]),
  );
  const dispatchPage = useLatest(
    useDeviceData(() => dataOf(api.GET("/v1/dispatches", { params: { query: dispatchQuery } })), [dispatchQuery.limit]),
  );
  const enrolled = devices.data.value;
  if (!enrolled || !sessionPage || !dispatchPage) return <Problem of={devices.problem.value} />;
  const { sessions } = sessionPage;
  const { dispatches } = dispatchPage;
  if (enrolled.length + sessions.length + dispatches.length === 0) {
    return (
      <Empty icon={Laptop} title="No device is enrolled">
        <p>Run this on a machine, to see its Claude Code, Codex, omp and pi sessions here. Nothing is read before you do.</p>
        <Copyable text="aboard device enroll --root ~/code" what="command" />
      </Empty>
    );
  }
  return (
    <Scroller positionKey="devices" label="Devices and sessions">
      <div class={`stack ${sheet.sheet}`}>
        <DeviceCards of={enrolled} />
        {dispatches.length > 0 && (
          <TitledSection level={2} title="Latest dispatches">
            <DispatchRows of={dispatches} />
            {dispatchPage.more && <Older name="dispatches" limit={dispatchQuery.limit} />}
          </TitledSection>
        )}
        {[...Map.groupBy(sessions, ({ project }) => project)].map(([project, ofProject]) => (
          <TitledSection key={project} level={2} title={project}>
            <SessionRows of={ofProject} />
          </TitledSection>
        ))}
        {sessionPage.more && <Older name="sessions" limit={sessionQuery.limit} />}
      </div>
    </Scroller>
  );
}

export function Devices({ path: [id] }: { path: string[] }): VNode {
  if (id && /^S-[1-9]\d{0,8}$/i.test(id)) return <SessionPage key={id} id={id} />;
  if (id && /^D-[1-9]\d{0,8}$/i.test(id)) return <DispatchPage key={id} id={id} />;
  if (id) return <NotFound />;
  const showsGone = route.value.query.has("gone");
  return (
    <>
      <Header title="Devices">
        <p class="grow clipped muted">Sessions by project, the most recently active first</p>
        <button
          type="button"
          class="button quiet"
          aria-pressed={showsGone}
          title="Sessions that are no longer on their device. Their captured history may still be stored here."
          onClick={() => replace(currentHrefWith({ gone: showsGone ? undefined : "yes" }))}
        >
          Show gone sessions
        </button>
      </Header>
      <Overview />
    </>
  );
}
