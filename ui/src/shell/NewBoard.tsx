import { Sailboat } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf, idempotencyHeader } from "../api/client";
import { dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { boards } from "../state/account";
import { draftAt } from "../state/draft";
import { go, href } from "../state/route";
import { Header } from "./Screen";

export function NewBoard({ suggested = "" }: { suggested?: string }): VNode {
  const draft = draftAt("new-board", { name: suggested, title: "" });
  const submit = async (): Promise<string> => {
    const body = { name: draft.value.name.trim().replace(/\s+/g, "-"), title: draft.value.title };
    const { board } = await dataOf(api.POST("/v1/boards", { params: { header: idempotencyHeader(draft.attempt(), body) }, body }));
    draft.clear();
    const others = (boards.data.value ?? []).filter((other) => other.name !== board.name);
    boards.data.value = [...others, board];
    go(href(["boards", board.name]));
    return `Made the board ${board.name}`;
  };
  return (
    <FormDialog title="New board" verb="Make the board" submit={submit} discard={draft.clear}>
      <Field
        label="Name"
        draft={draft}
        name="name"
        required
        autoFocus
        pattern="\s*[A-Za-z0-9][\w\- ]{0,39}\s*"
        title="Up to 40 letters, digits, - and _"
      />
      <Field label="What it is for" draft={draft} name="title" placeholder="Optional" />
    </FormDialog>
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
