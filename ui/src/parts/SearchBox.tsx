import { Search } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import styles from "./SearchBox.module.css";

interface Props {
  label: string;
  words: string;
  /** Called on Enter, and when the box is emptied. */
  onSearch: (words: string) => void;
}

export function SearchBox({ label, words, onSearch }: Props): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current) field.current.value = words;
  }, [words]);
  const submit = (event: Event): void => {
    event.preventDefault();
    onSearch(field.current?.value.trim() ?? "");
  };
  const onInput = (): void => {
    if (words && field.current?.value === "") onSearch("");
  };
  return (
    <form class={styles.search} role="search" onSubmit={submit}>
      <Search />
      <input ref={field} type="search" aria-label={label} placeholder="Search" onInput={onInput} />
    </form>
  );
}
