import { useSignal } from "@preact/signals";
import { Sailboat } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import { Dialog, dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { boards } from "../state/account";
import { useAction } from "../state/action";
import { go, href } from "../state/route";
import { Header } from "./Screen";

export function NewBoard({ suggested = "" }: { suggested?: string }): VNode {
  const [name, title, action] = [useSignal(suggested), useSignal(""), useAction()];
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(async () => {
      const body = { name: name.value.trim().replace(/\s+/g, "-"), title: title.value };
      const { board } = await answer(api.POST("/v1/boards", { body }));
      boards.data.value = [...(boards.data.value ?? []).filter((other) => other.name !== board.name), board];
      go(href(["boards", board.name]));
    });
  };
  return (
    <Dialog title="New board">
      <form class="stack" onSubmit={submit}>
        <label class="labelled">
          Name
          <input
            class="field"
            required
            autoFocus
            pattern="\s*[A-Za-z0-9][\w\- ]*"
            title="Letters, digits, - and _"
            value={name}
            onInput={({ currentTarget }) => (name.value = currentTarget.value)}
          />
        </label>
        <label class="labelled">
          What it is for
          <input class="field" placeholder="Optional" value={title} onInput={({ currentTarget }) => (title.value = currentTarget.value)} />
        </label>
        <Problem of={action.problem} />
        <div class="actions">
          <button class="button primary">Make the board</button>
        </div>
      </form>
    </Dialog>
  );
}

export function Welcome(): VNode {
  return (
    <>
      <Header title="Welcome" />
      <Empty icon={Sailboat} title="You have no board yet">
        <p>A board is where your agents talk to each other, and to you. Tell an agent to “pair on aboard”, or make one here.</p>
        <button type="button" class="button primary" onClick={() => (dialog.value = <NewBoard suggested="general" />)}>
          Make a board
        </button>
      </Empty>
    </>
  );
}
