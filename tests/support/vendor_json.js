// Compares our exports with the vendor's files as parsed values.
import assert from "node:assert/strict";

export const START = "Start Timestamp(us)";

/** The limits for results that the vendor's code made from the same tasks. */
export const asSynthetic = (key) => (key === START ? 0.25 : /Ratio|Bandwidth/.test(key) ? 0 : 1e-9);

/** Equal keys throughout, and numbers within `limit(key, expected)`. */
export function assertSame(actual, expected, limit, path = "", key = "") {
  if (typeof expected === "number" && typeof actual === "number") {
    const isClose = Math.abs(actual - expected) <= limit(key, expected);
    assert.ok(isClose, `${path}: ${actual} is not ${expected}`);
  } else if (expected && typeof expected === "object") {
    assert.deepEqual(Object.keys(actual ?? {}).sort(), Object.keys(expected).sort(), path);
    for (const name of Object.keys(expected)) {
      assertSame(actual[name], expected[name], limit, `${path}/${name}`, name);
    }
  } else {
    assert.equal(actual, expected, path);
  }
}
