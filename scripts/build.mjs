import { build } from "tsdown";
import { thirdPartyNotices } from "./notices.mjs";
import { ROOT } from "./run.mjs";

await build({
  config: false,
  cwd: ROOT,
  entry: ["src/main.ts"],
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: false,
  logLevel: "warn",
  // Everything but the native SQLite binding is bundled, which halves start-up.
  deps: { onlyBundle: false },
  copy: ["src/books/prompts"],
  inputOptions: { resolve: { mainFields: ["module", "main"] } },
  plugins: [thirdPartyNotices()],
});
