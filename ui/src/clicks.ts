// A double click counts as one click. Otherwise its second half would undo a toggle, or press whatever has moved under
// the pointer meanwhile. A button that is meant to be pressed in quick succession says so with `data-repeats`.

export function ignoreSecondClicks(): void {
  const onClick = (event: MouseEvent): void => {
    const control = event.target instanceof Element ? event.target.closest("button, a") : null;
    if (event.detail < 2 || !control || control.hasAttribute("data-repeats")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", onClick, { capture: true });
}
