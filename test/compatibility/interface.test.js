// What the last release offers is still there. Adding to it is allowed.
import { expect, test } from "vitest";
import { checkResult } from "../support/results.js";
import { CURRENT, createMachine, RELEASE } from "./machine.js";
import { useBooks } from "./scenario/books.js";
import { serveWithModel } from "./scenario/model.js";
import { useProjects } from "./scenario/projects.js";
import { useSharing } from "./scenario/sharing.js";
import { useThreads } from "./scenario/threads.js";

const onBoth = (work) => Promise.all([RELEASE, CURRENT].map((build) => work(createMachine(build))));
const findLost = (before, after) => [...new Set(before)].filter((item) => !after.includes(item));
const listTools = async (machine) => (await (await serveWithModel(machine)).client.listTools()).tools;

function listArguments({ name, inputSchema: { properties = {} } }) {
  return Object.entries(properties).flatMap(([argument, schema]) =>
    (schema.enum ?? [schema.type]).map((accepted) => `${name}(${argument}): ${accepted}`),
  );
}

/** Each field's path and type, as `chat.fallbacks[].model: string`. */
function listFields(value, path) {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => listFields(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return [`${path}: object`, ...Object.entries(value).flatMap(([name, inner]) => listFields(inner, `${path}.${name}`))];
}

/** Every command and flag, found by following `--help` down. */
async function listCommands(machine, words = []) {
  const help = await machine.run(...words, "--help");
  const [options, commands = ""] = help.split(/^Commands:$/m);
  const flags = options.match(/^ {2}(?:-\w, )?--?[\w-]+/gm).flatMap((line) => line.trim().split(", "));
  const found = [words.join(" "), ...flags.map((flag) => [...words, flag].join(" "))];
  for (const command of commands.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [])
    if (command !== "help") found.push(...(await listCommands(machine, [...words, command])));
  return found;
}

test("every tool takes every argument that it took, and requires no more", async () => {
  const [before, after] = await onBoth(listTools);
  const listNames = (tools) => tools.map(({ name }) => name);
  expect(findLost(listNames(before), listNames(after))).toEqual([]);
  expect(before.flatMap(listArguments)).toContain("append_project_note(kind): decision");
  expect(findLost(before.flatMap(listArguments), after.flatMap(listArguments))).toEqual([]);

  const listRequired = (tools) =>
    tools
      .filter(({ name }) => listNames(before).includes(name))
      .flatMap(({ name, inputSchema: { required = [] } }) => required.map((argument) => `${name}(${argument})`));
  expect(findLost(listRequired(after), listRequired(before))).toEqual([]);
});

test("every tool's results have every field that they had", async () => {
  const [before, after] = await onBoth(async (machine) => {
    for (const use of [useProjects, useThreads, useBooks, useSharing]) await use(machine);
    return machine.calls;
  });
  const released = (await listTools(createMachine(RELEASE))).map(({ name }) => name);
  const called = before.map(({ tool }) => tool);
  expect(findLost(released, called), "tools that the scenario leaves out").toEqual([]);

  const listAll = (calls) => calls.flatMap(({ tool, result }) => listFields(result, tool));
  expect(findLost(listAll(before), listAll(after))).toEqual([]);
  for (const { tool, result } of after) checkResult(tool, result);
});

test("every command and flag is still there", async () => {
  const [before, after] = await onBoth(listCommands);
  expect(before).toEqual(expect.arrayContaining(["--home", "import -y", "token create --read-only"]));
  expect(findLost(before, after)).toEqual([]);
});
