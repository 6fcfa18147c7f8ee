// The reference: docs/tools.md, and a page for each toolset.
import { link, listForms, renderArguments, renderFields, renderTable } from "./tables.mjs";

export const PAGES = "docs/tools";
const NOTICE = "<!-- Generated from the tools' declarations by `npm run docs`. -->";
const EFFECTS = { read: "Reads.", write: "Writes.", destructive: "Changes or removes." };

const joinBlocks = (blocks) => `${blocks.flat(Number.POSITIVE_INFINITY).join("\n\n")}\n`;
const nameGroup = ({ name }) => (name === "general" ? "General tools" : `Toolset \`${name}\``);

function renderForm(tool, form, index, named) {
  const lead = index === 0 ? "Result" : "Or";
  if (form.title) {
    named.set(form.title, form);
    return `${lead}: ${link(form.title)}.${form.description ? ` ${form.description}` : ""}`;
  }
  if (Object.keys(form.properties).length === 0) return `${form.description}.`;
  const condition = form.description?.replace(/^./, (first) => ` ${first.toLowerCase()}`) ?? "";
  return [`${lead}${condition}:`, renderFields(tool, form, named)];
}

function renderTool({ name, description, effect, isOpenWorld, input, output }, named) {
  return [
    `## \`${name}\``,
    `${description} *${EFFECTS[effect]}${isOpenWorld ? " May call a model." : ""}*`,
    renderArguments(name, input),
    listForms(output).map((form, index) => renderForm(name, form, index, named)),
  ];
}

function renderGroup(group) {
  const named = new Map();
  const tools = group.tools.map((tool) => renderTool(tool, named));
  const objects = [];
  // One may name another, which joins the map and so this loop.
  for (const [title, object] of named) objects.push(`### ${title}`, renderFields(title, object, named));
  const resources = group.resources.map(({ uriTemplate, description }) => [`\`${uriTemplate}\``, description]);
  return joinBlocks([
    NOTICE,
    `# ${nameGroup(group)}`,
    "[Tools](../tools.md) says how to read these tables, and lists the fields that any result may have.",
    tools,
    objects.length > 0 ? ["## Objects in these results", objects] : [],
    resources.length > 0 ? ["## Resources", renderTable(["URI", "Holds"], resources)] : [],
  ]);
}

function renderIndex({ groups, common }) {
  const listTools = (group) => [
    `## ${nameGroup(group)}`,
    group.name === "general" ? "Every server has these. It lists the two for jobs only if a model is configured." : [],
    renderTable(
      ["Tool", "What it does"],
      group.tools.map(({ name, description }) => [`[\`${name}\`](tools/${group.name}.md#${name})`, description]),
    ),
  ];
  return joinBlocks([
    NOTICE,
    "# Tools",
    "Each tool takes one JSON object and returns one. You can try any of them from a terminal:",
    '```sh\nthroughline call search_memory \'{"query": "which database", "limit": 3}\'\n```',
    "A tool's entry lists its arguments, and then the fields of its result. `hits[].id` is the field `id` of each\n" +
      "item in the list `hits`. A field that is not marked *Always* is left out where it does not apply, and such a\n" +
      "boolean is either true or left out. The same schemas are in [`schemas/`](../schemas), as JSON Schema in YAML.",
    groups.map(listTools),
    "## Fields that any result may have",
    renderFields("Every tool", common),
  ]);
}

/** Pairs of a path and its text. */
export function renderReference(declarations) {
  const pages = declarations.groups.map((group) => [`${PAGES}/${group.name}.md`, renderGroup(group)]);
  return [["docs/tools.md", renderIndex(declarations)], ...pages];
}
