// What the builds of the viewer and of the report share.
import { fileURLToPath } from "node:url";

export const web = fileURLToPath(new URL(".", import.meta.url));

export const bundling = {
  bundle: true,
  target: ["es2022", "chrome111", "firefox113", "safari16.4"],
  charset: "utf8",
  minify: true,
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "warning",
};
