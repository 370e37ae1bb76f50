// Builds the committed bundle and its licence file. With --check, only compares.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const outdir = join(here, "../modpres_widgets/widgets/static");
const { outputFiles, metafile } = await build({
  absWorkingDir: here,
  entryPoints: ["src/loader.ts", "src/widget.ts", "src/saved-page.ts", "src/styles/widget.css"],
  entryNames: "[name]",
  outdir,
  bundle: true,
  format: "esm",
  minify: true,
  target: ["chrome111", "firefox113", "safari16.4"],
  legalComments: "none",
  metafile: true,
  write: false,
});

function licence(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(here, folder, "package.json")));
  const file = readdirSync(join(here, folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to ship`);
  const text = readFileSync(join(here, folder, file), "utf8").replaceAll("\r", "");
  return `${name} ${version} (${license})\n\n${text.trim()}\n`;
}

const packages = Object.values(metafile.outputs)
  .flatMap((output) => Object.keys(output.inputs))
  .flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licences = [
  "widget.js contains these packages.\n",
  ...[...new Set(packages)].sort().map(licence),
];
const files = [
  ...outputFiles.map((file) => [file.path, file.text]),
  [join(outdir, "THIRD-PARTY-LICENSES.txt"), licences.join(`\n${"-".repeat(72)}\n\n`)],
];

for (const [path, text] of files) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${basename(path)} is out of date: run "npm run build" in js/ and commit it.`);
    process.exitCode = 1;
  }
}
