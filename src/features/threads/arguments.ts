import * as z from "zod";
import { Name, Path, Text } from "../../tool/arguments.ts";

export const inThread = { thread_id: Name.meta({ doc: "The thread's id." }) };

export const Saving = z.object({
  title: Name.meta({ doc: "Its title. An artifact with the same title and kind is replaced." }),
  content: Text.meta({ doc: "Its text." }),
  kind: Name.toLowerCase().default("note").meta({ doc: "What sort it is, such as `note`, `decision` or `snippet`." }),
});
export const Naming = z.object({
  filename: Path.trim().describe("Or the title.").meta({ doc: "The artifact's file name, or its title." }),
});
export const Updating = Naming.extend({ content: Text.meta({ doc: "Its whole new text." }) });
