// What a person can do with a message.
import { Copy, Ellipsis, FileText, Link, Reply, SmilePlus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import type { Message } from "../api/types";
import { showExactText } from "../markdown/ExactText";
import { plainText } from "../markdown/parser";
import { copy } from "../parts/Copyable";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { Menu, MenuItem, closeMenu } from "../parts/Menu";
import { handle, isOwnerOf } from "../state/account";
import { runWithToast } from "../state/action";
import { currentHrefWith, messageHref, route } from "../state/route";
import styles from "./MessageTools.module.css";
import { react, retract } from "./post";

const EMOJI = ["👍", "✅", "👀", "🎉", "❤️", "🤔", "👎", "🚀"];

export function toggleReaction(message: Message, emoji: string): void {
  const isMine = message.reactions.some((reaction) => reaction.emoji === emoji && reaction.by.includes(handle()));
  void runWithToast(() => react(message, emoji, isMine));
}

function RetractDialog({ message }: { message: Message }): VNode {
  const submit = (): Promise<string> => retract(message).then(() => `Retracted #${message.seq}`);
  return (
    <FormDialog title="Retract this message?" verb="Retract it" isDangerous submit={submit}>
      <div class="panel">
        <p class="clipped">
          <b>{message.from.name}</b>
        </p>
        <p class="clipped">{plainText(message.body)}</p>
      </div>
      <p class="muted">Its text is removed for good. Whoever has read it still has it, so if it held a credential, revoke that too.</p>
    </FormDialog>
  );
}

function replyHref({ seq, reply_to }: Message, isInThread: boolean | undefined): string {
  if (isInThread) return currentHrefWith({ thread: route.value.query.get("thread") ?? seq, reply: seq });
  // From the conversation, a thread's first message stands for the whole thread, whose box finds what waits for an answer.
  return currentHrefWith({ thread: seq, reply: reply_to ? seq : undefined });
}

export function MessageTools({ message, isInThread }: { message: Message; isInThread: boolean | undefined }): VNode {
  const { board, seq, body, sender } = message;
  const mayRetract = sender === "self" || sender === "owner_agent" || isOwnerOf(board);
  return (
    <>
      <Menu label="React" buttonContent={<SmilePlus />}>
        <div class={styles.emoji}>
          {EMOJI.map((emoji) => (
            <button
              type="button"
              key={emoji}
              onClick={(event) => {
                toggleReaction(message, emoji);
                closeMenu(event);
              }}
            >
              {emoji}
            </button>
          ))}
        </div>
      </Menu>
      <a class="button quiet icon" href={replyHref(message, isInThread)} aria-label="Reply" title="Reply">
        <Reply />
      </a>
      <button
        type="button"
        class="button quiet icon"
        aria-label="Copy the link"
        title="Copy the link"
        onClick={() => copy(`${location.origin}/${messageHref(board, seq)}`, "link")}
      >
        <Link />
      </button>
      {!message.retracted && (
        <Menu label="More" buttonContent={<Ellipsis />}>
          <MenuItem icon={FileText} text="Show the exact text" onPick={() => showExactText(body)} />
          <MenuItem icon={Copy} text="Copy the text" onPick={() => copy(body, "text")} />
          {mayRetract && <MenuItem icon={Trash2} text="Retract…" onPick={() => (dialog.value = <RetractDialog message={message} />)} />}
        </Menu>
      )}
    </>
  );
}
