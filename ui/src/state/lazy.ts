import { signal } from "@preact/signals";

/** A script that few screens need, and that is fetched when one of them is first shown. */
export class LazyScript<T> {
  readonly hasFailed = signal(false);
  private readonly loaded = signal<T>();
  private isAsked = false;

  constructor(private readonly load: () => Promise<T>) {}

  /** Gives nothing until the script has come, and then the component that called this is drawn again. */
  use(): T | undefined {
    if (!this.isAsked) {
      this.isAsked = true;
      this.load().then(
        (script) => (this.loaded.value = script),
        () => (this.hasFailed.value = true),
      );
    }
    return this.loaded.value;
  }
}
