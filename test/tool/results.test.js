import { describe, expect, test } from "vitest";
import * as z from "zod";
import { renderArguments, renderFields } from "../../scripts/reference/tables.mjs";
import { checkResult } from "../support/results.js";

describe("a result is held against its tool's snapshot", () => {
  const note = { id: "a", note: "Use SQLite.", at: "2026-01-05T09:30:00.000Z" };
  const page = { project_id: "api", notes: [note] };

  test("it may have the fields that any result may have", () => {
    const common = { ignored: ["colour"], masked: ["GitHub token"], behind: "It may be behind.", indexing: true };
    expect(() => checkResult("list_project_notes", { ...page, ...common })).not.toThrow();
  });

  test.each([
    ["an undeclared field", { ...page, total: 1 }, /Unrecognized key: "total"/],
    ["an undeclared field in an item", { ...page, notes: [{ ...note, pined: true }] }, /Unrecognized key: "pined"/],
    ["a missing field", { notes: [] }, /at project_id/],
    ["a field of another type", { ...page, next_cursor: 3 }, /at next_cursor/],
    ["a common field of another type", { ...page, ignored: "colour" }, /at ignored/],
  ])("it fails for %s", (_name, result, message) => {
    expect(() => checkResult("list_project_notes", result)).toThrow(message);
  });

  test("a job's result must be that of a tool that starts jobs", () => {
    expect(() => checkResult("get_job", { thread_id: "t", reply: "Hello", turn: 2, model: "m" })).not.toThrow();
    expect(() => checkResult("get_job", page)).toThrow("does not fit");
  });
});

describe("the reference", () => {
  test("refuses an argument that nothing describes", () => {
    const input = z.object({ title: z.string().meta({ doc: "Its title." }), colour: z.string().optional() });
    expect(() => renderArguments("paint", z.toJSONSchema(input))).toThrow("paint: colour has no description");
  });

  test("refuses a result's field that nothing describes, however deep", () => {
    const output = z.object({ walls: z.array(z.object({ colour: z.string() })).describe("The walls.") });
    expect(() => renderFields("paint", z.toJSONSchema(output))).toThrow("paint: walls[].colour has no description");
  });
});
