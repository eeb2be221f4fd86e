import type { ComponentChildren, VNode } from "preact";
import { isWebUrl } from "./parser";

/** A link that leaves the page. Anything but a web or mail address stays text. */
export function ExternalLink({ url, children }: { url: string; children: ComponentChildren }): VNode {
  if (!isWebUrl(url)) return <span>{children}</span>;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
