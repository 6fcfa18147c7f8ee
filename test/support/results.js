// Holds every result that a test sees against its tool's snapshot in schemas/.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import * as z from "zod";

/** `get_job` hands on the result of one of these. */
const JOB_TOOLS = [
  "chat",
  "continue_project_story",
  "summarize_project_context",
  "plan_book",
  "run_writer_agent",
  "run_editor_review",
  "run_third_agent",
];

const readOutput = (name) => parse(readFileSync(new URL(`../../schemas/${name}.yaml`, import.meta.url), "utf8")).output;
const listForms = (schema) => schema.anyOf?.flatMap(listForms) ?? [schema];

function compileForms(tool) {
  const common = readOutput("_common").properties;
  return (tool === "get_job" ? JOB_TOOLS : [tool])
    .flatMap((name) => listForms(readOutput(name)))
    .map((form) => z.fromJSONSchema({ ...form, properties: { ...common, ...form.properties } }));
}

const compiled = new Map();

/** Throws if a result lacks a field, has one of the wrong type, or has one that its tool does not declare. */
export function checkResult(tool, result) {
  if (!compiled.has(tool)) compiled.set(tool, compileForms(tool));
  const sent = JSON.parse(JSON.stringify(result));
  const errors = [];
  for (const form of compiled.get(tool)) {
    const { error } = form.safeParse(sent);
    if (!error) return;
    errors.push(error);
  }
  const [nearest] = errors.sort((a, b) => a.issues.length - b.issues.length);
  throw new Error(
    `The result of ${tool} does not fit its snapshot. If its schema has changed, run npm run docs.\n` +
      `${z.prettifyError(nearest)}\n${JSON.stringify(sent).slice(0, 2000)}`,
  );
}
