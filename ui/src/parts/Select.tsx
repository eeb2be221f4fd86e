import { ChevronDown } from "lucide-preact";
import type { VNode } from "preact";
import styles from "./Select.module.css";

interface Props<T> {
  label: string;
  value: T;
  options: (readonly [value: T, text: string])[];
  onPick: (value: T) => void;
}

/** One arrow key picks an option, so this is for what only the page keeps. A change on the server needs a `Menu` or a form. */
export function Select<T extends string>({ label, value, options, onPick }: Props<T>): VNode {
  return (
    <span class={styles.select}>
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onPick(currentTarget.value as T)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}
