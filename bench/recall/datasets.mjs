import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/*
 * Each reader gives conversations as { turns, questions }: the turns as a transcript, and each question with the
 * numbers of the turns that its authors name as evidence.
 */

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

function numberEvidence(labelled, turnNumbers) {
  return labelled.flatMap(({ text, type, ids }) => {
    const evidence = [...new Set(ids.flatMap((id) => turnNumbers.get(id) ?? []))];
    return evidence.length > 0 ? { text, type, evidence } : [];
  });
}

function readLocomo({ conversation, qa }) {
  const turns = [];
  const turnNumbers = new Map();
  for (let session = 1; conversation[`session_${session}`]; session++) {
    const [time, day] = conversation[`session_${session}_date_time`].split(" on ");
    const ts = new Date(`${day} ${time} UTC`).toISOString();
    for (const { speaker, dia_id, text, blip_caption } of conversation[`session_${session}`]) {
      const role = speaker === conversation.speaker_a ? "user" : "assistant";
      const content = blip_caption ? `${text} [shares ${blip_caption}]` : text;
      turnNumbers.set(dia_id, turns.push({ role, name: speaker, content, ts }));
    }
  }
  const labelled = qa
    .filter(({ category }) => category <= 4)
    .map(({ question, category, evidence }) => ({
      text: question,
      type: ["several turns", "time", "inference", "one turn"][category - 1],
      ids: evidence.join().match(/D\d+:\d+/g) ?? [],
    }));
  return { turns, questions: numberEvidence(labelled, turnNumbers) };
}

function readBeam(batches, questionsByType) {
  const turns = [];
  const turnNumbers = new Map();
  let ts;
  for (const { role, id, content, time_anchor } of batches.flatMap((batch) => batch.turns.flat())) {
    if (time_anchor) ts = new Date(`${time_anchor.replaceAll("-", " ")} UTC`).toISOString();
    turnNumbers.set(id, turns.push({ role, content: content.replace(/\s*->->.*$/, ""), ts }));
  }
  const labelled = Object.entries(questionsByType)
    .filter(([type]) => type !== "abstention")
    .flatMap(([type, questions]) =>
      questions.map(({ question, source_chat_ids }) => ({
        text: question,
        type: type.replaceAll("_", " "),
        ids: Object.values(source_chat_ids ?? []).flat(3),
      })),
    );
  return { turns, questions: numberEvidence(labelled, turnNumbers) };
}

/** A folder in the layout of LoCoMo or of BEAM. */
export function readConversations(folder) {
  const files = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const chats = files.filter((name) => name.endsWith(".chat.json"));
  if (chats.length === 0) return files.flatMap((name) => readJson(folder, name)).map(readLocomo);
  return chats.map((name) => readBeam(readJson(folder, name), readJson(folder, name.replace(".chat.", ".questions."))));
}
