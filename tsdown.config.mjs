import { defineConfig } from "tsdown";
import { thirdPartyNotices } from "./scripts/notices.mjs";

export default defineConfig({
  entry: ["src/main.ts"],
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: false,
  logLevel: "warn",
  // Everything but the native SQLite binding is bundled, which halves start-up.
  deps: { onlyBundle: false },
  plugins: [thirdPartyNotices()],
});
