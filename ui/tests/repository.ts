// A real git repository on `main`, in which agents have worktrees and report their commits.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Task } from "../src/api/types";
import type { Machine } from "./machine";

/** By their paths. Null removes one. */
type Files = Record<string, string | Buffer | null>;

/** As a checkout's name: the person's own. */
export const OWN = "project";

export class Repository {
  constructor(
    private readonly machine: Machine,
    files: Files,
    private readonly board = "general",
  ) {
    writeFileSync(join(machine.home, ".gitconfig"), "[user]\nname = Alex\nemail = alex@example.invalid\n");
    mkdirSync(this.folder(OWN));
    this.git(OWN, "init", "-b", "main");
    this.commit(OWN, files);
  }

  folder(checkout: string): string {
    return join(this.machine.home, checkout);
  }

  git(checkout: string, ...args: string[]): string {
    const env = { HOME: this.machine.home, PATH: process.env.PATH };
    return execFileSync("git", args, { env, cwd: this.folder(checkout), encoding: "utf8", stdio: "pipe" }).trim();
  }

  write(checkout: string, files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.folder(checkout), path);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
  }

  commit(checkout: string, files: Files): void {
    this.write(checkout, files);
    this.git(checkout, "add", "--all");
    this.git(checkout, "commit", "-m", "Work");
  }

  addWorktree(agent: string): void {
    this.git(OWN, "worktree", "add", "-b", agent, this.folder(agent));
  }

  /** As if `aboard swarm up` had made the agent's worktree, so that the daemon merges its work. */
  recordWorktree(agent: string): void {
    const seat = { server: "local", board: this.board, agent };
    const made = { repository: this.folder(OWN), path: this.folder(agent), branch: agent, base: "main", seat, task: null };
    this.write("state", { [`worktrees/${agent}.json`]: JSON.stringify(made) });
  }

  /** Makes a task, which the agent claims. Gives its number. */
  begin(agent: string, title: string, ...more: string[]): string {
    const { task } = this.machine.run("task", "new", title, "--board", this.board, ...more) as { task: Task };
    this.machine.run("task", "claim", task.ref, "--as", agent);
    return task.ref;
  }

  report(agent: string, task: string, text = "Done."): void {
    this.machine.runIn(this.folder(agent), "task", "done", task, text, "--as", agent);
  }
}
