// What results say only where a store is shared: conflicts, remotes and access tokens.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { anythingLlm } from "../../support/services.js";

async function useConflict(machine) {
  const [elsewhere, carried] = [join(machine.root, "elsewhere"), join(machine.root, "carried")];
  const project_id = "shared";
  for (const [home, note] of [
    [{}, "Release on Mondays."],
    [{ THROUGHLINE_HOME: elsewhere }, "Release on Fridays."],
  ]) {
    const { call, client } = await machine.serve(home);
    await call("create_project_context", { project_id });
    await call("append_project_note", { project_id, kind: "decision", topic: "release", note });
    await client.close();
  }
  await machine.run("--home", elsewhere, "export", carried);
  await machine.run("import", carried);
}

async function useToken(machine) {
  const token = await machine.run("token", "create", "guest", "--projects", "shared", "--daily-tokens", "1000");
  const { call } = await machine.serveHttp(token.trim());
  await call("check_environment");
  await call("get_project_context", { project_id: "shared" });
  await call("list_project_notes", { project_id: "shared" });
}

async function useRemote(machine) {
  const service = await anythingLlm();
  onTestFinished(service.close);
  for (const settings of [service.env, { ...service.env, ...service.missing }]) {
    const { call, client } = await machine.serve({ ...settings, THROUGHLINE_HOME: join(machine.root, "elsewhere") });
    await call("check_environment");
    await call("get_project_context", { project_id: "shared" });
    await client.close();
  }
}

export async function useSharing(machine) {
  await useConflict(machine);
  await useToken(machine);
  await useRemote(machine);
}
