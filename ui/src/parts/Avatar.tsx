import type { ComponentChildren, VNode } from "preact";
import styles from "./Avatar.module.css";

const HUES = [25, 60, 100, 150, 190, 230, 270, 305, 345];

interface Props {
  name: string;
  isPerson?: boolean;
  size?: number;
  children?: ComponentChildren;
}

/** People are round and grey. Agents are square, in a colour that their name picks. */
export function Avatar({ name, isPerson, size = 32, children }: Props): VNode {
  // This start gives the four harnesses' default names colours that are far apart.
  let hash = 120;
  for (const letter of name) hash = (hash * 33 + letter.charCodeAt(0)) % 9973;
  const style = { "--size": `${size}px`, "--hue": String(HUES[hash % HUES.length]) };
  const lastDigit = /-(\d)$/.exec(name)?.[1];
  const second = lastDigit ?? (isPerson ? "" : name.charAt(1));
  const initials = name.charAt(0).toUpperCase() + (size > 20 ? second : "");
  return (
    <span class={isPerson ? `${styles.avatar} ${styles.person}` : styles.avatar} style={style} data-letter={initials} aria-hidden="true">
      {children}
    </span>
  );
}
