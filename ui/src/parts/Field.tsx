import type { InputHTMLAttributes, VNode } from "preact";
import type { Draft } from "../state/draft";

interface Props<Name extends string> extends Pick<InputHTMLAttributes, "required" | "autoFocus" | "placeholder" | "pattern" | "title"> {
  label: string;
  draft: Pick<Draft<Record<NoInfer<Name>, string>>, "value" | "change">;
  /** Which of the draft's fields this is. */
  name: Name;
  isMultiline?: boolean;
}

/** A labelled box whose text is kept in a draft. */
export function Field<Name extends string>({ label, draft, name, isMultiline, pattern, ...attributes }: Props<Name>): VNode {
  const value = draft.value[name];
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => {
    draft.change({ [name]: currentTarget.value } as Record<Name, string>);
  };
  return (
    <label class="labelled">
      {label}
      {isMultiline ? (
        <textarea class="field" value={value} onInput={onInput} {...attributes} />
      ) : (
        <input class="field" autoComplete="off" pattern={pattern} value={value} onInput={onInput} {...attributes} />
      )}
    </label>
  );
}
