import { ChevronDown } from "lucide-preact";
import type { VNode } from "preact";

interface Props<T> {
  label: string;
  value: T;
  options: (readonly [value: T, text: string])[];
  onPick: (value: T) => void;
  title?: string;
}

export function Select<T extends string>({ label, value, options, onPick, title }: Props<T>): VNode {
  return (
    <span class="select" title={title}>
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
