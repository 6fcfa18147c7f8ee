const VOCABULARY = 20_000;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aiou"].map((vowel) => consonant + vowel));

/** Made-up text, the same on every run. Word frequencies follow Zipf's law, less the head that stop words take. */
export function createCorpus(seed) {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  const word = () => {
    const rank = Math.floor(20 * (VOCABULARY / 20) ** random());
    return [1, 56, 56 ** 2].map((step) => SYLLABLES[Math.floor(rank / step) % 56]).join("");
  };
  const words = (least, most) =>
    Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, word).join(" ");
  const note = () => {
    const kind = ["decision", "task", "risk"][Math.floor(random() * 10)] ?? "memo";
    return { kind, note: words(8, 32), ...(kind === "task" && random() < 0.8 && { status: "done" }) };
  };
  return { words, note };
}
