/**
 * Runs in the page, and describes whatever does not fit: text that is squeezed to a few letters a line, and text or
 * controls that stick out of a box which clips them. Code, tables and the picture of tasks may scroll sideways.
 */
export function misfits(): string[] {
  const found: string[] = [];
  const root = document.querySelector("dialog[open]") ?? document.body;
  const maySpill = "pre, table, .Graph_canvas, .clipped, .unseen, input, select, textarea, svg";

  for (const box of [document.documentElement, root, ...root.querySelectorAll("*")]) {
    const { overflowX, display } = getComputedStyle(box);
    const holdsItsContent = overflowX !== "visible" || box === document.documentElement || box.matches(".toolbar, header, .Card_card, li");
    // A ring round a focused control, or a light on an avatar, may stick out a little.
    const isWider = display !== "inline" && box.scrollWidth > box.clientWidth + (overflowX === "visible" && box.matches("li") ? 4 : 0);
    if (holdsItsContent && isWider && !box.closest(maySpill)) {
      found.push(`overflows: ${box.className} ${box.textContent.slice(0, 60)}`);
    }
  }

  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode.textContent?.trim() ?? "";
    if (text.length < 3 || text.includes("\n") || texts.currentNode.parentElement?.closest(".unseen")) continue;
    const range = document.createRange();
    range.selectNodeContents(texts.currentNode);
    const lines = new Set([...range.getClientRects()].map(({ top }) => Math.round(top))).size;
    // Text in a line's flow may start at the end of one line and stop at the start of another.
    if (lines > 2 + text.length / 8) found.push(`squeezed into ${lines} lines: ${text.slice(0, 60)}`);
  }
  return found;
}
