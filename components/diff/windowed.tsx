"use client";

import { type ReactNode, type RefObject, startTransition, useEffect, useRef, useState } from "react";

/** Blocks nest, so that even a million entries put only a few dozen placeholders in the page. */
const FAN_OUT = 16;
const MARGIN = "1200px 0px";
/** Lets a dragged scroll bar pass a block without drawing or fetching it. */
const SETTLE_MS = 60;

interface WindowedProps {
  count: number;
  perPage: number;
  /** Of one item, in pixels, until it has been drawn. */
  height: number;
  /** Pages that are drawn wherever the reader is, and on the server. */
  held: readonly number[];
  /** The scrolling ancestor, when it is not the window. */
  root?: RefObject<HTMLElement | null>;
  renderPage: (page: number, height: number) => ReactNode;
}

function Block({ first, span, ...list }: WindowedProps & { first: number; span: number }): ReactNode {
  const { count, perPage, height, held, root, renderPage } = list;
  const element = useRef<HTMLDivElement>(null);
  const estimate = (Math.min(count, (first + span) * perPage) - first * perPage) * height;
  const [place, setPlace] = useState({ near: false, height: estimate });

  useEffect(() => {
    const node = element.current;
    if (!node) return;
    let timer: ReturnType<typeof setTimeout>;
    const onCross = (entries: IntersectionObserverEntry[]): void => {
      clearTimeout(timer);
      // Unmounting what has the focus would lose a half-written comment.
      const near = entries.at(-1)?.isIntersecting || node.contains(document.activeElement);
      const settle = (): void => startTransition(() => setPlace({ near, height: node.getBoundingClientRect().height }));
      timer = setTimeout(settle, span === 1 ? SETTLE_MS : 0);
    };
    const observer = new IntersectionObserver(onCross, { root: root?.current, rootMargin: MARGIN });
    observer.observe(node);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [root, span]);

  if (!place.near && !held.some((page) => page >= first && page < first + span)) {
    return <div ref={element} data-pending style={{ height: place.height }} className="[overflow-anchor:none]" />;
  }
  return (
    <div ref={element}>
      {span === 1 ? renderPage(first, place.height) : <Blocks {...list} first={first} span={span} />}
    </div>
  );
}

function Blocks({ first, span, ...list }: WindowedProps & { first: number; span: number }): ReactNode {
  const step = span / FAN_OUT;
  return Array.from({ length: FAN_OUT }, (_, position) => first + position * step)
    .filter((page) => page * list.perPage < list.count)
    .map((page) => <Block key={page} {...list} first={page} span={step} />);
}

/**
 * Draws only the pages near the screen. Unlike a virtualiser that positions its rows, it leaves them in the normal
 * flow: headers stick, lists nest, threads grow freely and the server can render a short list whole.
 */
export function Windowed(list: WindowedProps): ReactNode {
  let span = FAN_OUT;
  while (span * list.perPage < list.count) span *= FAN_OUT;
  return <Blocks {...list} first={0} span={span} />;
}
