// The visible part of a feed. It keeps the reader's place while messages come and go above and below it, fetches more
// near either end, and works out which messages the reader has had before their eyes.
//
// A message counts as read only once it has been on the screen, in a visible tab and not behind anything, or once the
// person has scrolled or skipped past it. So the list follows new messages only for as long as all of them fit.
import { signal } from "@preact/signals";
import { dialog } from "../parts/Dialog";
import type { Anchor, Feed } from "./feed";

const NEAR_PX = 400;
const AT_END_PX = 24;
/** Leaves room above the first unread message for the line that announces it. */
export const UNREAD_OFFSET_PX = 64;

export interface Reading {
  /** The last message that was read before this list opened. Zero on a first visit, when nothing counts as skipped. */
  readUpTo: number;
  hasUnread: boolean;
  onRead: (seq: number) => void;
  /** The reader has moved. With no anchor they are at the end. */
  onMove: (anchor: Anchor | undefined) => void;
}

function seqOf(row: HTMLElement): number {
  return Number(row.dataset.seq);
}

export class Viewport {
  readonly isAtEnd = signal(true);
  /** The messages after this one came while the person was not looking. */
  readonly newAfter = signal<number>();
  /** Where unread messages start above what is visible, as after going straight to a later message. */
  readonly skippedFrom = signal<number>();
  private element: HTMLElement | undefined;
  private readUpTo: number;
  /** The newest message that the list held when the person last looked at it. */
  private listedUpTo = Infinity;
  /** The scroll position that this class last set or saw. None while the list is empty or has no room. */
  private placedAt: number | undefined;
  private isLoading = false;

  constructor(
    private readonly feed: Feed,
    private readonly reading: Reading,
  ) {
    this.readUpTo = reading.readUpTo;
    if (reading.hasUnread) this.newAfter.value = reading.readUpTo;
  }

  /** Watches the scrolling and size of `element` until the returned function is called. */
  attach(element: HTMLElement): () => void {
    this.element = element;
    const onScroll = (): void => this.onScroll(element);
    const sizes = new ResizeObserver(() => this.settle());
    for (const box of [element, ...element.children]) sizes.observe(box);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }

  /** Puts the reader's place back, after the messages, their sizes or the page's visibility have changed. */
  settle(): void {
    const { element, feed } = this;
    const range = feed.range.peek();
    if (!element || !range) return;
    const hasSkipped = feed.hasSkippedToEnd;
    feed.hasSkippedToEnd = false;
    const newest = range.messages.at(-1)?.seq ?? 0;
    if (hasSkipped || this.listedUpTo === Infinity) this.listedUpTo = newest;
    const firstArrival = range.messages.find(({ seq, sender }) => seq > this.listedUpTo && sender !== "self");
    if (firstArrival && !this.isWatched(element)) this.newAfter.value = this.listedUpTo;
    if (element.clientHeight === 0) {
      this.placedAt = undefined;
      return;
    }

    const scrolledBy = this.takeUnreportedScroll(element);
    if (feed.isFollowing) {
      element.scrollTop = element.scrollHeight;
      const row = firstArrival && this.rowFrom(element, firstArrival.seq);
      if (row && (this.topOf(element, row) < 0 || range.hasNewer)) {
        feed.anchor = { seq: seqOf(row), offset: UNREAD_OFFSET_PX };
        this.newAfter.value = this.listedUpTo;
      }
    }
    this.scrollToAnchor(element);
    if (this.isEndInView(element, 1)) feed.anchor = undefined;
    this.placedAt = element.scrollTop;
    this.isAtEnd.value = feed.isFollowing;
    if (this.isWatched(element)) this.listedUpTo = newest;
    this.noteRead(element, hasSkipped || scrolledBy > 0);
  }

  /** A scroll event comes a frame after the scrolling. Moves the anchor by what it has yet to report, and gives that distance. */
  private takeUnreportedScroll(element: HTMLElement): number {
    const { anchor } = this.feed;
    if (this.placedAt === undefined || anchor?.offset === undefined) return 0;
    const distance = element.scrollTop - this.placedAt;
    const hasOnlyShrunk = distance < 0 && this.pixelsBelow(element) < 1;
    if (hasOnlyShrunk) return 0;
    this.feed.anchor = { seq: anchor.seq, offset: anchor.offset - distance };
    return distance;
  }

  private scrollToAnchor(element: HTMLElement): void {
    const { anchor } = this.feed;
    if (!anchor) return;
    const row = this.rowFrom(element, anchor.seq);
    if (row) element.scrollTop += this.topOf(element, row) - (anchor.offset ?? element.clientHeight / 3);
    else element.scrollTop = element.scrollHeight;
  }

  private onScroll(element: HTMLElement): void {
    // Emptying the list for another feed scrolls it too.
    if (this.placedAt === undefined || element.clientHeight === 0) return;
    // Our own scrolling says nothing of where the reader wants to be.
    if (element.scrollTop !== this.placedAt) {
      const isDownwards = element.scrollTop > this.placedAt;
      const [first] = this.visibleRows(element);
      const isAtEnd = !first || this.isEndInView(element, AT_END_PX);
      this.feed.anchor = isAtEnd ? undefined : { seq: seqOf(first), offset: this.topOf(element, first) };
      this.isAtEnd.value = isAtEnd;
      this.placedAt = element.scrollTop;
      this.noteRead(element, isDownwards);
    }
    this.loadMore(element);
  }

  /** `hasMovedPast` says that the person has moved past whatever is above, by choice. */
  private noteRead(element: HTMLElement, hasMovedPast: boolean): void {
    this.reading.onMove(this.feed.anchor);
    const visible = this.visibleRows(element).map(seqOf);
    const [first] = visible;
    if (first === undefined || !this.isWatched(element)) return;
    const hasSkipped = !hasMovedPast && this.readUpTo > 0 && this.hasUnreadBefore(first);
    this.skippedFrom.value = hasSkipped ? this.readUpTo + 1 : undefined;
    if (hasSkipped) return;
    this.readUpTo = Math.max(this.readUpTo, ...visible);
    this.reading.onRead(this.readUpTo);
  }

  private hasUnreadBefore(seq: number): boolean {
    const { messages = [], hasOlder } = this.feed.range.peek() ?? {};
    const hasUnfetched = hasOlder && (messages[0]?.seq ?? 0) > this.readUpTo + 1;
    return hasUnfetched || messages.some((message) => message.seq > this.readUpTo && message.seq < seq && message.sender !== "self");
  }

  private loadMore(element: HTMLElement): void {
    const { hasOlder, hasNewer } = this.feed.range.peek() ?? {};
    if (this.isLoading || this.feed.problem.peek()) return;
    let more: Promise<void>;
    if (hasOlder && element.scrollTop < NEAR_PX) more = this.feed.older();
    else if (hasNewer && this.pixelsBelow(element) < NEAR_PX) more = this.feed.newer();
    else return;
    this.isLoading = true;
    void more.then(() => (this.isLoading = false));
  }

  /** On a phone, an open thread leaves the conversation no room at all. */
  private isWatched(element: HTMLElement): boolean {
    return !document.hidden && element.clientHeight > 0 && !dialog.peek();
  }

  private isEndInView(element: HTMLElement, withinPixels: number): boolean {
    return this.pixelsBelow(element) < withinPixels && this.feed.range.peek()?.hasNewer === false;
  }

  private pixelsBelow(element: HTMLElement): number {
    return element.scrollHeight - element.clientHeight - element.scrollTop;
  }

  private topOf(element: HTMLElement, row: HTMLElement): number {
    return row.getBoundingClientRect().top - element.getBoundingClientRect().top;
  }

  private rows(element: HTMLElement): HTMLElement[] {
    return [...element.querySelectorAll<HTMLElement>("[data-seq]")];
  }

  private rowFrom(element: HTMLElement, seq: number): HTMLElement | undefined {
    return this.rows(element).find((row) => seqOf(row) >= seq);
  }

  /** A row at the bottom counts once more than its sender's name shows. */
  private visibleRows(element: HTMLElement): HTMLElement[] {
    return this.rows(element).filter((row) => {
      const top = this.topOf(element, row);
      return top + row.offsetHeight > 0 && top + Math.min(row.offsetHeight, 48) <= element.clientHeight;
    });
  }
}
