// Bundles the three pages into app/api/static. Names hold a hash, so no browser keeps a stale file.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const OUT = "../app/api/static";
const TITLES = { index: "Trodden", admin: "Trodden console", docs: "Trodden API" };

const { outputFiles, metafile } = await build({
  entryPoints: [...Object.keys(TITLES).map((page) => `src/${page}.tsx`), "src/icon.svg"],
  outdir: OUT,
  entryNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".png": "dataurl", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  legalComments: "none", // gathered in licences.txt
  metafile: true,
  write: false,
});

function address(name, extension) {
  const names = outputFiles.map((file) => basename(file.path));
  return `/static/${names.find((it) => it.startsWith(`${name}-`) && it.endsWith(extension))}`;
}

function html(page) {
  const values = {
    title: TITLES[page],
    icon: address("icon", ".svg"),
    styles: address(page, ".css"),
    script: address(page, ".js"),
  };
  return readFileSync("src/page.html", "utf8").replace(/%(\w+)%/g, (_, name) => values[name]);
}

function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const texts = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace("node_modules/", "")}\n\n${readFileSync(join(folder, file), "utf8")}`;
  });
  return texts.join(`\n${"-".repeat(80)}\n\n`);
}

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });
for (const file of outputFiles) writeFileSync(file.path, file.contents);
for (const page of Object.keys(TITLES)) writeFileSync(join(OUT, `${page}.html`), html(page));
writeFileSync(join(OUT, "licences.txt"), licences());
