import type { Chapter } from "./chapter.ts";
import type { BibleEntry } from "./formats.ts";

const listNumbered = (chapters: readonly Chapter[]): Chapter[] => chapters.filter(({ plan }) => plan.numbered);

/** Keeps what entries say of chapters true when the chapters change, so that nothing comes out earlier than it did. */
export function followChapters(entries: BibleEntry[], before: readonly Chapter[], after: readonly Chapter[]): void {
  const [olds, news] = [listNumbered(before), listNumbered(after)];
  const kept = new Set(after.map(({ plan }) => plan.id));
  const isOld = new Set(olds.map(({ plan }) => plan.id));
  const lastOld = news.findLastIndex(({ plan }) => isOld.has(plan.id));
  const inserted = news.slice(0, lastOld + 1).filter(({ plan }) => !isOld.has(plan.id)).length;
  for (const entry of entries) {
    const { secret_until: until, disclosures = [] } = entry;
    const number = typeof until === "number" ? until : olds.findIndex(({ plan }) => plan.id === until) + 1;
    const old = olds[number - 1]?.plan.id;
    const now = old ? number : number + inserted;
    if (number > 0) entry.secret_until = old && kept.has(old) ? old : (news[now - 1]?.plan.id ?? now);
    for (const disclosure of disclosures.filter(({ chapter_id }) => !kept.has(chapter_id))) {
      const index = before.findIndex(({ plan }) => plan.id === disclosure.chapter_id);
      const next = before.slice(index + 1).find(({ plan }) => kept.has(plan.id));
      if (index >= 0 && next) disclosure.chapter_id = next.plan.id;
    }
  }
}
