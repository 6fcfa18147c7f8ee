import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./run.mjs";

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const LAST_PACKAGE_NAME = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)\//;
/** The texts that no installed package supplies, each in a file named after its package, with `+` for `/`. */
const KEPT_TEXTS = join(ROOT, "scripts", "licences");
/** These are not bundled, but the Claude Desktop bundle and `install` copy them. The binding is built with the last. */
const NATIVE = ["@photostructure/sqlite", "node-gyp-build", "node-addon-api"];

const read = (file) => (existsSync(file) ? readFileSync(file, "utf8").trim() : "");

/** Some packages have their licence only as a section of their README. One that merely names it does not count. */
function readLicenceSection(folder) {
  const section = read(join(folder, "README.md")).match(/^#+ *licen[cs]e\s*$([\s\S]*?)(?=^#|(?![\s\S]))/im)?.[1] ?? "";
  return /permission|redistribution/i.test(section) ? section.trim() : "";
}

/** `folder` need not exist: a package that another one has copied into its own files may not be installed. */
function writeNotice(heading, name, folder) {
  const files = existsSync(folder) ? readdirSync(folder).sort() : [];
  const readAll = (pattern) => files.filter((file) => pattern.test(file)).map((file) => read(join(folder, file)));
  const keptFile = join(KEPT_TEXTS, `${name.replace("/", "+")}.txt`);
  const own = readAll(/^(licen[cs]e|copying)/i).join("\n\n") || readLicenceSection(folder);
  const licences = [own, read(keptFile)].filter(Boolean);
  if (licences.length === 0) throw new Error(`${heading} has no licence text. Put its text in ${keptFile}.`);
  return [heading, ...licences, ...readAll(/^notice/i)].join("\n\n");
}

/** The packages that a file's own bundler copied into it, as its source map or its comments name them. */
function findCopiedPackages(file) {
  const { sources = [] } = JSON.parse(read(`${file}.map`) || "{}");
  const comments = read(file).match(/^\s*\/\/(?:#region)? \S*node_modules\/\S+$/gm) ?? [];
  return [...sources, ...comments].flatMap((path) => path.match(LAST_PACKAGE_NAME)?.[1] ?? []);
}

/** The notices for some files of installed packages. Throws if any package among them has no licence text. */
export function collectNotices(files) {
  const copiedByFolder = new Map();
  for (const file of files) {
    const folder = file.match(PACKAGE_FOLDER)?.[0];
    if (folder) copiedByFolder.set(folder, [...(copiedByFolder.get(folder) ?? []), ...findCopiedPackages(file)]);
  }
  const notices = [...copiedByFolder].flatMap(([folder, copied]) => {
    const { name, version, license } = JSON.parse(read(join(folder, "package.json")));
    return [
      writeNotice(`${name} ${version} (${license})`, name, folder),
      ...[...new Set(copied)].map((inner) =>
        writeNotice(`${inner}, inside ${name}`, inner, join(ROOT, "node_modules", inner)),
      ),
    ];
  });
  return `${[...new Set(notices)].sort().join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

/** A bundler plugin: the licences of bundled packages must travel with their code. */
export function thirdPartyNotices() {
  return {
    name: "third-party-notices",
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? []);
      const native = NATIVE.map((name) => join(ROOT, "node_modules", name, "package.json"));
      const source = collectNotices([...modules, ...native]);
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
    },
  };
}
