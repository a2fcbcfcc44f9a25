// Draws the minimap and the step bands.

import type { Activity } from "#api";
import { words } from "../../components/words";
import { formatDuration } from "../../kit/format";
import { HEADER_PX, MINIMAP_PX, RULER_PX, STEPS_PX } from "../model/layout";
import { stepsWithin } from "../model/steps";
import { lengthNs, rangeOf, viewportOf } from "../model/viewport";
import { fill, type Scene, spanOf } from "./scene";

const STEPS_TOP = MINIMAP_PX + RULER_PX;
/** Steps narrower than this would only be noise under the lanes. */
const LEAST_STEP_PX = 24;

export function drawSteps(scene: Scene): void {
  const { context, palette } = scene;
  let reach = -Infinity;
  for (const step of stepsWithin(scene.steps, rangeOf(scene.view))) {
    const [left, width] = spanOf(scene, step);
    if (left + width < reach + 1) continue;
    reach = left + width;
    const odd = step.step % 2 === 1;
    fill(scene, palette.accent, [left, STEPS_TOP, width, STEPS_PX - 1], odd ? 0.2 : 0.11);
    if (width < LEAST_STEP_PX) continue;
    if (odd && scene.steps.length > 1) {
      fill(scene, palette.accent, [left, HEADER_PX, width, scene.height], 0.035);
    }
    fill(scene, palette.accent, [left, STEPS_TOP, 1, scene.height], 0.3);
    const from = Math.max(0, left) + 5;
    const room = Math.min(scene.width, left + width) - from - 2;
    const name = words.stepName(step.step);
    const forms = [`${name}  ·  ${formatDuration(lengthNs(step))}`, name, String(step.step)];
    context.fillStyle = palette.text;
    const label = forms.find((form) => scene.labels.fit(form, room) === form) ?? "";
    context.fillText(label, from, STEPS_TOP + STEPS_PX / 2);
  }
}

/** The whole run's activity, as shapes one unit wide and tall. */
export interface MinimapShapes {
  readonly computing: Path2D;
  readonly communication: Path2D;
}

/** The mean over the captures, with communication stacked on computing. */
export function minimapShapes(activities: readonly Activity[], device: boolean): MinimapShapes {
  const count = activities[0]?.busy.length ?? 0;
  const shapeOf = (names: Exclude<keyof Activity, "process">[]) => {
    const path = new Path2D();
    path.moveTo(0, 1);
    for (let x = 0; x < count; x++) {
      const percentOf = (of: Activity) =>
        names.reduce((sum, name) => sum + (of[name]?.[x] ?? 0), 0);
      const sum = activities.reduce((total, of) => total + Math.min(100, percentOf(of)), 0);
      const y = 1 - sum / activities.length / 100;
      path.lineTo(x / count, y);
      path.lineTo((x + 1) / count, y);
    }
    path.lineTo(1, 1);
    return path;
  };
  return {
    computing: shapeOf([device ? "computing" : "busy"]),
    communication: shapeOf(device ? ["computing", "communication"] : []),
  };
}

export function drawMinimap(scene: Scene, shapes: MinimapShapes | null): void {
  const { context, palette, width } = scene;
  const bottom = MINIMAP_PX - 1;
  if (shapes) {
    context.save();
    context.transform(width, 0, 0, bottom - 5, 0, 5);
    context.fillStyle = palette.orange;
    context.fill(shapes.communication);
    context.fillStyle = palette.blue;
    context.fill(shapes.computing);
    context.restore();
    fill(scene, palette.surface, [0, 0, width, bottom], 0.25);
  }
  const whole = { ...scene, view: viewportOf(scene.extent.bounds) };
  const [from, span] = spanOf(whole, rangeOf(scene.view), 3);
  const [left, right] = [Math.max(0, Math.min(from, width - 3)), Math.min(width, from + span)];
  fill(scene, palette.background, [0, 0, left, bottom], 0.55);
  fill(scene, palette.background, [right, 0, width - right, bottom], 0.55);
  fill(scene, palette.border, [0, bottom, width, 1]);
  for (const mark of scene.state.marks) {
    const [markLeft, markWidth] = spanOf(whole, mark, 2);
    fill(scene, palette.violet, [markLeft, 0, markWidth, 3]);
  }
  context.strokeStyle = palette.accent;
  context.strokeRect(left + 0.5, 0.5, Math.max(2, right - left - 1), bottom - 1);
  for (const x of [left, right]) fill(scene, palette.accent, [x - 2, bottom / 2 - 6, 4, 12]);
}
