import type { Address } from "../../features/projects/identity/locate.ts";
import type { Reading } from "../../features/projects/projects.ts";
import type { ShownNote } from "../../features/projects/results.ts";
import { type Finding, listFindings } from "../../features/projects/review/findings.ts";
import { applyVerdict, type Verdict } from "../../features/projects/review/verdicts.ts";
import { openQueue } from "../../features/projects/tasks/next.ts";
import { describeTasks, listClosedElsewhere, listQueue, type QueuedTask } from "../../features/projects/tasks/queue.ts";
import { showTask } from "../../features/projects/tasks/show.ts";
import { MAX_TEXT_BYTES } from "../../tool/limits.ts";
import type { BaseContext } from "../context.ts";
import { type Outcome, runOperation } from "../operation.ts";

function read<Result>(
  context: BaseContext,
  address: Address,
  work: (reading: Reading) => Promise<Result>,
): Promise<Outcome<Result>> {
  const run = (): Promise<Result> => context.projects.read(address, work);
  return runOperation({ effect: "read", syncs: "project", parse: () => ({ input: { ...address } }), run }, context);
}

/** Every open and blocked task, whole, in the order of the queue. Those that are closed on another branch come last. */
export function readQueue(
  context: BaseContext,
  address: Address,
): Promise<Outcome<{ project_id: string; tasks: (ShownNote & { ready: boolean })[] }>> {
  return read(context, address, async (reading) => {
    const streams = await openQueue(reading);
    const show = (task: QueuedTask): ShownNote => showTask(reading, task, MAX_TEXT_BYTES);
    const tasks = (await listQueue(reading, streams)).map((task) => ({ ...show(task), ready: task.isReady }));
    for (const stream of streams)
      for (const { note, branch } of await listClosedElsewhere(reading, stream))
        for (const task of branch ? (await describeTasks(reading, stream, [note])).values() : [])
          tasks.push({ ...show(task), replaced_on: branch, ready: false });
    return { project_id: reading.project.id, tasks };
  });
}

export function readFindings(
  context: BaseContext,
  address: Address,
): Promise<Outcome<{ project_id: string; findings: Finding[] }>> {
  return read(context, address, async (reading) => ({
    project_id: reading.project.id,
    findings: await listFindings(reading),
  }));
}

export function decideFinding(
  context: BaseContext,
  address: Address,
  finding: Finding,
  verdict: Verdict,
): Promise<Outcome<void>> {
  return runOperation(
    {
      effect: "write",
      masked: ["text"],
      parse: () => ({ input: { ...verdict } }),
      run: (masked) => context.projects.revise(address, (writing) => applyVerdict(writing, finding, masked)),
    },
    context,
  );
}
