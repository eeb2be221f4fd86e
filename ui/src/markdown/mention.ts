// What counts as a mention. The server decides that, in `src/model/mention.rs`, and this is the same rule.

/** Chinese and Japanese input methods type wide forms. */
const NAME_START = "a-zA-Z0-9ａ-ｚＡ-Ｚ０-９";
const NAME_CHARACTER = `${NAME_START}_＿－\\-`;
/** Other scripts may touch a mention, since many put no space round a name. */
const LATIN = `\\u0300-\\u036f${NAME_START}À-ÖØ-öø-ɏḀ-ỿ`;

const UNSPACED = "\\u0e00-\\u0eff\\u3040-\\u9fff\\uac00-\\ud7ff";

/** The `@` is in no address or path. The second of `@ann/@bob` is in none. */
const STANDS_APART = String.raw`(?<![${LATIN}\\].|(?<![@＠][${NAME_CHARACTER}]+)/.)`;
/** As in `看一下API@ann`, where no space sets a Latin word apart either. */
const AMID_UNSPACED = `(?<=[${UNSPACED}][${LATIN}#/]*.)|(?<=[${LATIN}].)(?=[${NAME_CHARACTER}]+[${UNSPACED}])`;
export const MENTION_SIGN = `[@＠](?:${STANDS_APART}|${AMID_UNSPACED})`;
/** What comes next does not make the name the start of something else: `@José`, `@types/node` or `@app.route`. */
const NAME_ENDS = String.raw`(?![_＿－\-]*(?:[${LATIN}]|/[${NAME_CHARACTER}*]|\.[a-z]))`;
export const MENTION = `${MENTION_SIGN}[${NAME_START}](?:[${NAME_CHARACTER}]*[${NAME_START}])?${NAME_ENDS}`;

/** A name or a mention in its usual form. */
export function usualForm(typed: string): string {
  return typed.normalize("NFKC").toLowerCase();
}
