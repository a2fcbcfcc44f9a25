// The track names and the canvas. Both stick to the top of a box that the browser scrolls, so that
// scrolling is the browser's own while only the lanes in view exist.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../../components/Icon";
import { Empty } from "../../components/Status";
import { words } from "../../components/words";
import { useStore } from "../../kit/store";
import { Painter } from "../draw/painter";
import { bindPointer } from "../input/pointer";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { Names } from "./Names";
import { Tooltip } from "./Tooltip";

function mount(timeline: Timeline, scroller: HTMLElement, canvas: HTMLCanvasElement): void {
  const { layout, scroll, size, signal } = timeline;
  const measure = () => {
    scroller.style.setProperty("--stage-height", `${scroller.clientHeight}px`);
    const [width, height] = [canvas.clientWidth, scroller.clientHeight];
    if (width !== size.value.width || height !== size.value.height) size.set({ width, height });
  };
  const observer = new ResizeObserver(measure);
  observer.observe(scroller);
  signal.addEventListener("abort", () => observer.disconnect());

  const differs = () => Math.abs(scroller.scrollTop - scroll.value) >= 1;
  timeline.follow([layout, scroll], () => {
    scroller.style.setProperty("--scroll-height", `${layout.value.maxScroll}px`);
    if (differs()) scroller.scrollTop = scroll.value;
  });
  scroller.addEventListener("scroll", () => differs() && timeline.scrollTo(scroller.scrollTop), {
    signal,
  });

  measure();
  bindPointer(timeline, canvas, scroller);
  const context = canvas.getContext("2d", { alpha: false });
  if (context) new Painter(timeline, context);
}

function Notices({ timeline }: { timeline: Timeline }) {
  const failure = useStore(timeline.failure);
  const { lanes } = useStore(timeline.layout);
  return (
    <>
      {lanes.length === 0 && (
        <Empty icon="search" title={t.noTracks}>
          <button type="button" class="button" onClick={() => timeline.update({ filter: "" })}>
            {t.clearFilter}
          </button>
        </Empty>
      )}
      {failure && (
        <div class="tl-failure" role="alert">
          <Icon name="alert" />
          {failure.message}
          <button type="button" class="button" onClick={() => timeline.retry()}>
            {words.retry}
          </button>
        </div>
      )}
    </>
  );
}

export function Stage({ timeline }: { timeline: Timeline }) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (scroller.current && canvas.current) mount(timeline, scroller.current, canvas.current);
  }, [timeline]);
  return (
    <div ref={scroller} class="tl-stage" tabIndex={-1}>
      <div class="tl-sticky">
        <Names timeline={timeline} />
        <div class="tl-canvas">
          <canvas ref={canvas} role="img" aria-label={t.canvas} aria-busy="true" />
          <Tooltip timeline={timeline} />
          <Notices timeline={timeline} />
        </div>
      </div>
    </div>
  );
}
