// What several tests look up in a page.

/** The parameters of the view, which follow the `#`. */
export const paramsOf = (page) => new URLSearchParams(page.url().split("?")[1]);
export const card = (page, name) => page.getByRole("region", { name, exact: true });
