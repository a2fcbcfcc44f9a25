// The names of captures, for the components of the timeline.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { CaptureTracks } from "#api";

/** By capture id: the names that the other pages use too. */
export const CaptureNames = createContext<ReadonlyMap<string, string>>(new Map());

export function useCaptureName(): (capture: CaptureTracks) => string {
  const names = useContext(CaptureNames);
  return ({ capture, path }) => names.get(capture) ?? path;
}
