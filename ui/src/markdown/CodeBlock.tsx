import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { copy } from "../parts/Copyable";
import styles from "./CodeBlock.module.css";

const TONES: Partial<Record<string, string>> = { "+": styles.added, "-": styles.removed, "@": "muted" };

/** A diff's lines, each in the colour of its first character. */
export function DiffLines({ text }: { text: string }): VNode {
  const lines = text.split("\n").map((line) => <span class={`${styles.line} ${TONES[line.charAt(0)] ?? ""}`}>{line + "\n"}</span>);
  return <>{lines}</>;
}

interface Props {
  code: string;
  /** Whatever followed the opening fence. */
  language: string;
  /** Its long lines wrap and do not scroll, since they may be prose. */
  wraps: boolean;
}

export function CodeBlock({ code, language, wraps }: Props): VNode {
  const isDiff = language === "diff" || /^@@ .* @@/m.test(code);
  return (
    <div class={styles.block}>
      {language && <p class={styles.language}>{language}</p>}
      <pre class={styles.text} tabIndex={0} dir="ltr">
        <code class={wraps ? styles.wrapped : styles.code}>
          {isDiff ? <DiffLines text={code} /> : <span class={styles.line}>{code}</span>}
        </code>
      </pre>
      <button type="button" class={`button icon ${styles.copy}`} aria-label="Copy the code" onClick={() => copy(code, "code")}>
        <Copy />
      </button>
    </div>
  );
}
