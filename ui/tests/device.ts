// A device that the test plays, through the routes that a real one uses.
import type { Client } from "openapi-fetch";
import type { components, paths } from "../src/api/schema";
import { type Machine, dataOf } from "./machine";

type Schemas = components["schemas"];

export class Device {
  private step = 0;

  private constructor(private readonly api: Client<paths>) {}

  static async enrol(machine: Machine, name: string, ...folders: string[]): Promise<Device> {
    const device = new Device(machine.client(dataOf(await machine.person.POST("/v1/devices", { body: { name } })).secret));
    const projects = folders.flatMap((project) =>
      ["claude-code", "codex"].map((harness) => ({
        project,
        harness,
        remote_approvals: true,
        any_session: false,
        worktrees: harness === "claude-code",
      })),
    );
    dataOf(await device.api.POST("/v1/device/report", { body: { offer: { host: name, history: false, max_starts: 20, projects } } }));
    return device;
  }

  async reportSession(native_id: string, more: Partial<Schemas["SessionFacts"]> = {}): Promise<void> {
    const facts = {
      harness: "codex",
      native_id,
      folder: "/code/payments",
      active_at: new Date().toISOString(),
      state: "unknown",
      attended: false,
      gone: false,
    } as const;
    dataOf(await this.api.POST("/v1/device/report", { body: { sessions: [{ ...facts, ...more }] } }));
  }

  async newestOrder(): Promise<Schemas["Order"] | undefined> {
    return dataOf(await this.api.POST("/v1/device/work", { body: {} })).orders.at(-1);
  }

  /** Reports the state of the device's newest dispatch, as one whose session exists. */
  async report(state: Schemas["DispatchState"], more: Partial<Schemas["Progress"]> = {}): Promise<void> {
    const { id = "", mark = "", harness = "" } = (await this.newestOrder()) ?? {};
    const created = `created: ${harness} session 019a2b1f took the prompt`;
    this.step += 1;
    const body = {
      claim: "ours",
      step: this.step,
      state,
      native_id: "019a2b1f",
      project: "/code/payments",
      created,
      seated: false,
      looks: 0,
      ...more,
    };
    dataOf(await this.api.PUT("/v1/device/dispatches/{dispatch}/{mark}", { params: { path: { dispatch: id, mark } }, body }));
  }
}
