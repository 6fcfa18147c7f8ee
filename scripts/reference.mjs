// Writes docs/tools.md from what the built server publishes. With --check, fails if the file is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { MAIN, ROOT, throwawaySettings } from "./run.mjs";

const TOOLSETS = ["projects", "threads", "books"];
const FILE = join(ROOT, "docs", "tools.md");

async function published(toolset) {
  const client = new Client({ name: "reference", version: "1" });
  const env = {
    ...throwawaySettings(),
    OPENAI_BASE_URL: "http://127.0.0.1:1",
    THROUGHLINE_MODELS: "openai:never-called",
  };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, "--toolsets", toolset], env }),
  );
  const [{ tools }, { resourceTemplates }] = [await client.listTools(), await client.listResourceTemplates()];
  await client.close();
  return { toolset, tools, resourceTemplates };
}

function argumentRow(name, schema, isRequired) {
  const type =
    schema.enum?.map((value) => `\`${value}\``).join(", ") ?? (schema.items ? `${schema.items.type}[]` : schema.type);
  const usual = isRequired ? "required" : "default" in schema ? `\`${JSON.stringify(schema.default)}\`` : "";
  return `| \`${name}\` | ${type} | ${usual} | ${schema.description?.replaceAll("|", "\\|") ?? ""} |`;
}

function toolSection({ name, description, inputSchema: { properties = {}, required = [] }, annotations }) {
  const effect = annotations.readOnlyHint ? "Reads." : annotations.destructiveHint ? "Removes." : "Writes.";
  const rows = Object.entries(properties).map(([key, schema]) => argumentRow(key, schema, required.includes(key)));
  const table = rows.length > 0 ? ["", "| Argument | Type | Default | Meaning |", "|---|---|---|---|", ...rows] : [];
  return [
    `### \`${name}\``,
    "",
    `${description} *${effect}${annotations.openWorldHint ? " Calls a model." : ""}*`,
    ...table,
  ].join("\n");
}

const offers = await Promise.all(TOOLSETS.map(published));
const isShared = ({ name }) => ["search_memory", "check_environment", "get_job", "cancel_job"].includes(name);
const text = `${[
  "# Tools",
  "Generated from the declarations by `npm run docs`.",
  "## Always on",
  "`get_job` and `cancel_job` are listed when a model is configured.",
  ...offers[0].tools.filter(isShared).map(toolSection),
  ...offers.flatMap(({ toolset, tools, resourceTemplates }) => [
    `## Toolset \`${toolset}\``,
    ...resourceTemplates.map(({ uriTemplate, description }) => `Resource \`${uriTemplate}\`: ${description}`),
    ...tools.filter((tool) => !isShared(tool)).map(toolSection),
  ]),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) writeFileSync(FILE, text);
else if (readFileSync(FILE, "utf8") !== text) {
  console.error("docs/tools.md is out of date. Run npm run docs.");
  process.exitCode = 1;
}
