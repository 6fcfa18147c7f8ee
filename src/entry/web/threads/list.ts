import { listThreadsTool } from "../../../features/threads/tools.ts";
import type { Page } from "../ui/document.ts";
import { filters, input } from "../ui/forms.ts";
import { card, cards, count, day, link, meta, more, quotation, tag } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { threadUrl } from "./addresses.ts";

export async function threadsPage({ call, query: { about, cursor } }: Visit): Promise<Page> {
  const page = await call(listThreadsTool, { limit: 50, query: about, cursor });
  const items = page.threads.map(({ thread_id, title, turns, updatedAt, host, match, private: isPrivate }) =>
    card(
      link(threadUrl(thread_id, match?.turn), title),
      quotation(match?.text),
      meta(thread_id, tag(host), tag(isPrivate && "private"), count(turns, "turn"), day(updatedAt)),
    ),
  );
  const none = about ? "No thread is about that." : "No thread yet. Ask your agent to start one, or import your chats.";
  const body = [
    filters("/threads", {}, "Find", input("About", "about", about)),
    cards(items, none),
    more("/threads", { about }, page),
  ];
  return { title: "Threads", body };
}
