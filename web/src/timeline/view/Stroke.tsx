// A sample of an arrow's line, for legends.

import { DASHES } from "../draw/arrows";
import type { Arrow } from "../model/overlay";

export function Stroke({ style }: { style: Arrow["style"] }) {
  return (
    <svg class="tl-stroke" viewBox="0 0 26 8" aria-hidden="true">
      <path d="M0 4h26" stroke-dasharray={DASHES[style].join(" ")} />
    </svg>
  );
}
