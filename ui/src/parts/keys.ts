/** While an input method is composing, Enter, Escape and the arrows are its own. */
export function isComposing(event: KeyboardEvent): boolean {
  // Safari ends the composition before the Enter that ends it, and then identifies that key only by this code.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.isComposing || event.keyCode === 229;
}

/** Enter sends, but not on a touch keyboard, which has no Shift+Enter. */
export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !isComposing(event) && !matchMedia("(pointer: coarse)").matches;
}
