// The smallest model that llama.cpp will serve, as a GGUF file. It has one idle layer, and answers "ok" to anything.

const WIDTH = 32;
const ALIGNMENT = 32;
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];

const toBytes = (Kind, values) => Buffer.from(Kind.from(values).buffer);
const uint32 = (value) => toBytes(Uint32Array, [value]);
const uint64 = (value) => toBytes(BigUint64Array, [BigInt(value)]);
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = {
  [UINT32]: uint32,
  [INT32]: uint32,
  [FLOAT32]: (value) => toBytes(Float32Array, [value]),
  [STRING]: string,
};

const field = (name, type, value) => [
  string(name),
  ...(Array.isArray(value) ? [uint32(ARRAY), uint32(type), uint64(value.length)] : [uint32(type)]),
  ...[value].flat().map(ENCODERS[type]),
];

const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
const TOKENS = ["<unk>", "<s>", "</s>", ...BYTES];
const [END, O, K] = [2, 3 + "o".charCodeAt(0), 3 + "k".charCodeAt(0)];

/** A row for each token, with a weight in the column that `findColumn` names. */
const byToken = (findColumn, weight) =>
  TOKENS.flatMap((_, token) =>
    Array.from({ length: WIDTH }, (_, column) => (column === findColumn(token) ? weight : 0)),
  );

const norm = (name) => [name, [WIDTH], Array(WIDTH).fill(1)];
const idle = (name) => [`blk.0.${name}`, [WIDTH, WIDTH], Array(WIDTH * WIDTH).fill(0)];

export function generateModel() {
  const tensors = [
    // Column 0 stands for any token and leads to "o", 1 for "o" and leads to "k", and 2 for "k" and leads to the end.
    ["token_embd", [WIDTH, TOKENS.length], byToken((token) => [O, K].indexOf(token) + 1, 1)],
    ["output", [WIDTH, TOKENS.length], byToken((token) => [O, K, END].indexOf(token), 10)],
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map(norm),
    ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map(idle),
  ];
  const sizes = {
    context_length: 65_536,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: 1,
    "attention.head_count": 1,
  };
  const fields = [
    field("general.architecture", STRING, "llama"),
    ...Object.entries(sizes).map(([name, size]) => field(`llama.${name}`, UINT32, size)),
    field("llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-5),
    field("tokenizer.ggml.model", STRING, "llama"),
    field("tokenizer.ggml.tokens", STRING, TOKENS),
    field("tokenizer.ggml.token_type", INT32, [2, 3, 3, ...BYTES.map(() => 6)]),
  ];
  const data = tensors.map(([, , values]) => toBytes(Float32Array, values));
  const descriptions = tensors.flatMap(([name, shape], index) => [
    string(`${name}.weight`),
    uint32(shape.length),
    ...shape.map(uint64),
    uint32(0),
    uint64(Buffer.concat(data.slice(0, index)).length),
  ]);
  const counts = [uint64(tensors.length), uint64(fields.length)];
  const header = Buffer.concat([Buffer.from("GGUF"), uint32(3), ...counts, ...fields.flat(), ...descriptions]);
  return Buffer.concat([header, Buffer.alloc(-header.length & (ALIGNMENT - 1)), ...data]);
}
