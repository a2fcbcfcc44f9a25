// Query strings, for the API and for the page's own URL alike.

export type QueryValue = string | number | bigint | boolean | null | undefined;
export type Query = Record<string, QueryValue>;

/** Gives "?a=1", or "" for no parameters. Null, undefined and "" are left out. */
export function queryString(query: Query = {}): string {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== null && value !== undefined && value !== "") params.set(key, String(value));
  }
  // Commas are legal in a query, and lists read better with them.
  const text = params.toString().replaceAll("%2C", ",");
  return text && `?${text}`;
}
