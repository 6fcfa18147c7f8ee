/**
 * How much each signal counts. One set serves all data, and 0 turns a signal off, which is how the benchmark
 * measures what it earns. The function of the same name gives each one's reason.
 */
export const WEIGHTS = {
  pairs: 0.2,
  widening: 0.4,

  // Notes and commits only.
  thoroughness: 1,
  paths: 1,
  age: 1.1,
  files: 2,

  // With embeddings only.
  closeness: 20,
  closenessOfTurns: 35,

  // Conversations only.
  neighbours: 1,
  answers: 0.4,
  openings: 1.5,
  topics: 1,
  speakers: 0.6,
  sittings: 0.2,
  brevity: 0.3,
  statements: 0.15,
  dates: 1,
  self: 0.8,
  answerKinds: 0.3,
  feedback: 0.05,
};

export type Weights = typeof WEIGHTS;
