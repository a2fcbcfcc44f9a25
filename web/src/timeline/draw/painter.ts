// Draws a frame whenever something has changed, at most once per refresh of the screen, and has
// what that frame lacked fetched. Nothing runs while the view is still.

import { language } from "../../kit/i18n";
import { LabelFitter } from "../../kit/label_fitter";
import { palette, theme } from "../../kit/theme";
import { loadMinimap } from "../data/surroundings";
import { targetAt } from "../input/hover";
import { lanesInView, place } from "../model/layout";
import { type Inspection, overlayOf } from "../model/overlay";
import { ticksOf } from "../model/ticks";
import type { Timeline } from "../timeline";
import { Atlas } from "./atlas";
import { NamePixels } from "./colors";
import { drawMinimap, drawSteps, type MinimapShapes, minimapShapes } from "./header";
import { drawOverlay } from "./overlay";
import { drawGrid, drawRuler } from "./ruler";
import { fill, type Scene } from "./scene";
import { drawTracks } from "./tracks";

/** Lanes this far above and below the stage are fetched ahead of a scroll. */
const NEARBY_PX = 300;

export class Painter {
  private readonly atlas = new Atlas();
  private readonly labels: LabelFitter;
  private names = new NamePixels(theme.value, "");
  private overlay = overlayOf(undefined);
  private overlaid: Inspection | undefined;
  private minimap: MinimapShapes | null = null;
  private frame = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly context: CanvasRenderingContext2D,
  ) {
    this.labels = new LabelFitter((text) => context.measureText(text).width);
    const { state, view, scroll, layout, pointer, dragging, inspected, steps, links } = timeline;
    const { failure, tiles } = timeline;
    const stores = [state, view, scroll, layout, pointer, dragging, inspected, steps, links];
    timeline.follow(
      [timeline.path, ...stores, failure, timeline.categories, tiles.busy, theme, language],
      () => this.request(),
    );
    loadMinimap(timeline).then((activities) => {
      this.minimap = minimapShapes(activities, timeline.withDevice.size > 0);
      this.request();
    }, timeline.fail);
    // The first frame does not wait for the screen: the sooner it is drawn, the sooner it fetches.
    queueMicrotask(() => this.draw());
  }

  private request(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  private scene(): Scene {
    const { timeline, context, labels } = this;
    const [state, layout, scroll] = [
      timeline.state.value,
      timeline.layout.value,
      timeline.scroll.value,
    ];
    const categories = state.byCategory ? timeline.categories.value : null;
    const { names } = this;
    if (
      names.theme !== theme.value ||
      names.query !== state.query ||
      names.categories !== categories
    ) {
      this.names = new NamePixels(theme.value, state.query, categories);
    }
    if (this.overlaid !== timeline.inspected.value?.inspection) {
      this.overlaid = timeline.inspected.value?.inspection;
      this.overlay = overlayOf(this.overlaid);
    }
    const pointer = timeline.dragging.value ? null : timeline.pointer.value;
    const target = pointer && targetAt(timeline, pointer);
    return {
      ...timeline.size.value,
      context,
      ratio: devicePixelRatio,
      palette: palette(),
      names: this.names,
      labels,
      extent: timeline.extent,
      withDevice: timeline.withDevice,
      view: timeline.view.value,
      state,
      layout,
      scroll,
      placed: place(layout, scroll),
      tiles: timeline.tiles.cache,
      steps: timeline.steps.value ?? [],
      overlay: this.overlay,
      path: timeline.path.value,
      links: timeline.links.value.arrows,
      hovered: target?.kind === "block" ? target.spot : null,
      pointerX: pointer && target?.kind !== "minimap" ? pointer.x : null,
    };
  }

  private draw(): void {
    const { timeline, context } = this;
    if (timeline.signal.aborted || timeline.size.value.width === 0) return;
    const { canvas } = context;
    const scene = this.scene();
    const [width, height] = [scene.width, scene.height].map((px) => Math.round(px * scene.ratio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      context.font = `11px ${scene.palette.font}`;
      context.textBaseline = "middle";
      context.imageSmoothingEnabled = false;
    }
    context.setTransform(canvas.width / scene.width, 0, 0, canvas.height / scene.height, 0, 0);
    fill(scene, scene.palette.surface, [0, 0, scene.width, scene.height]);
    const ticks = ticksOf(scene.view, scene.extent.bounds.start, scene.width);
    drawGrid(scene, ticks);
    drawSteps(scene);
    drawTracks(scene, this.atlas);
    drawRuler(scene, ticks);
    drawOverlay(scene);
    drawMinimap(scene, this.minimap);

    if (timeline.failure.value) return;
    const lanes = scene.placed.map(({ lane }) => lane);
    const nearby = lanesInView(scene.layout, scene.scroll, NEARBY_PX).map(({ lane }) => lane);
    const complete = timeline.tiles.serve(lanes, nearby, scene.view, scene.width);
    canvas.setAttribute("aria-busy", String(!complete));
  }
}
