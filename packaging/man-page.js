// Writes the man page, gzipped: node packaging/man-page.js BINARY OUTPUT
// Its commands and options are taken from --help, so that it cannot fall behind the program.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [binary, output] = process.argv.slice(2);
const ask = (...words) => execFileSync(binary, words, { encoding: "utf8" }).trim();

const roff = (text) =>
  text.replaceAll("\\", "\\e").replaceAll("-", "\\-").replace(/^[.']/gm, "\\&$&");

/** In --help, an option or a form of a command is indented by two, and what it does by more. */
function section(command) {
  const lines = ask(command, "--help")
    .split("\n")
    .map((line) => {
      const text = roff(line.trim());
      if (line.startsWith("Usage: ")) return `.SS ${text.slice("Usage: ".length)}`;
      if (/^ {2}\S/.test(line)) return `.TP\n\\fB${text}\\fR`;
      return line === "" ? ".PP" : line === "Options:" ? "" : text;
    });
  return lines
    .filter(Boolean)
    .join("\n")
    .replace(/^(\.SS .*\n)\.PP\n|\.PP\n(?=\.TP)/gm, "$1");
}

const commands = [...ask("--help").matchAll(/^ {2}(\w+) /gm)].map(([, name]) => name);
const page = readFileSync(new URL("npuscope.1.in", import.meta.url), "utf8")
  .replace("@VERSION@", ask("--version"))
  .replace("@COMMANDS@", () => commands.map(section).join("\n"));
writeFileSync(output, gzipSync(page, { level: 9 }));
