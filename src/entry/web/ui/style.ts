const PAGE = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#fbfaf7, #17181a); --card: light-dark(#fff, #202226); --ink: light-dark(#22211f, #e6e4df);
  --quiet: light-dark(#625e56, #aeaca6); --line: light-dark(#e3dfd6, #36383d); --accent: light-dark(#1a645c, #6fc7ba);
  --warm: light-dark(#fcefcf, #43361a); --gone: light-dark(#fbe0dc, #552a27); --new: light-dark(#d9f1df, #20452f);
  --wash: light-dark(#f2efe8, #26282c); --danger: light-dark(#a3281c, #f2998f);
  --serif: Charter, "Iowan Old Style", Georgia, serif;
}
* { box-sizing: border-box; scroll-margin-top: 20vh; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }
header, main { max-width: 72rem; margin: auto; padding: 0.8rem 1.2rem; }
header { display: flex; flex-wrap: wrap; gap: 0.5rem 1.2rem; align-items: center; border-bottom: 1px solid var(--line); }
header strong { font: 600 1.15rem var(--serif); }
main { padding-bottom: 4rem; outline: none; }
h1 { font: 600 1.9rem/1.2 var(--serif); margin: 0.6rem 0 0.5rem; }
h2 { font: 600 1.25rem var(--serif); margin: 1.8rem 0 0.5rem; }
h3 { font-size: 1rem; margin: 0 0 0.3rem; }
a { color: var(--accent); text-underline-offset: 0.15em; }
:focus-visible:not(main) { outline: 2px solid var(--accent); outline-offset: 2px; }
.skip:not(:focus), .unseen { position: absolute; clip-path: inset(50%); width: 1px; overflow: hidden; white-space: nowrap; }
.parts, .tabs, .chips, .trail { display: flex; flex-wrap: wrap; gap: 0.2rem 1.1rem; }
.parts { margin-right: auto; }
.parts a, .tabs a { color: var(--quiet); text-decoration: none; padding: 0.35rem 0; }
.parts [aria-current], .tabs [aria-current] { color: var(--ink); box-shadow: 0 2px var(--accent); }
.tabs { border-bottom: 1px solid var(--line); margin-bottom: 1.2rem; }
.chips { gap: 0.4rem; margin: 0.7rem 0; font-size: 0.875rem; }
.chips a { border: 1px solid var(--line); border-radius: 1rem; padding: 0.15rem 0.75rem; text-decoration: none; }
.chips [aria-current] { background: var(--accent); border-color: var(--accent); color: var(--paper); }
.trail { font-size: 0.875rem; gap: 0.5rem; margin-top: 0.4rem; }
.trail a { text-decoration: none; color: var(--quiet); }
.trail a::after { content: "/" / ""; margin-left: 0.5rem; }
.columns { display: grid; gap: 0 2.5rem; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
.columns > * > section:first-child > h2 { margin-top: 0.8rem; }
`;

const PARTS = `
.quiet, .meta { color: var(--quiet); font-size: 0.875rem; }
.meta, .actions { display: flex; flex-wrap: wrap; gap: 0.3rem 0.8rem; align-items: center; margin-top: 0.3rem; }
.actions { gap: 0.4rem; margin-top: 0.5rem; }
.meta .actions { margin: 0 0 0 auto; }
.text { white-space: pre-wrap; margin: 0; max-width: 50rem; }
.tag { display: inline-block; border: 1px solid var(--line); border-radius: 1rem; padding: 0 0.55rem; font-size: 0.8rem; }
.tag.warn, .notice { background: var(--warm); color: var(--ink); border-color: transparent; }
.notice { border-radius: 0.5rem; padding: 0.6rem 0.9rem; margin: 0.7rem 0; }
.cards { list-style: none; margin: 0; padding: 0; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 0.5rem; padding: 0.7rem 0.9rem; margin: 0 0 0.5rem; min-width: 0; }
.card .cards { margin-top: 0.7rem; }
.card.user { background: var(--wash); }
.card:target { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
.side-by-side, .board { display: grid; gap: 0 0.7rem; grid-template-columns: repeat(auto-fit, minmax(min(15rem, 100%), 1fr)); }
.board { font-size: 0.925rem; align-items: start; }
.board section { background: var(--wash); border-radius: 0.6rem; padding: 0.1rem 0.5rem; margin-top: 0.7rem; }
.board h2 { font-size: 1.05rem; margin: 0.5rem 0.3rem; }
.relation { font-size: 0.85rem; margin: 0.3rem 0 0; color: var(--quiet); }
.timeline { list-style: none; margin: 1rem 0 0 0.4rem; padding: 0 0 0 1.3rem; border-left: 2px solid var(--line); max-width: 52rem; }
.timeline > li { position: relative; }
.timeline > li::before { content: ""; position: absolute; left: calc(-1.65rem - 2px); top: 1.1rem; width: 0.7rem; height: 0.7rem; border-radius: 50%; background: var(--accent); }
.figures { display: flex; flex-wrap: wrap; gap: 0.6rem 2.5rem; margin: 1rem 0; }
.figures dt { color: var(--quiet); font-size: 0.85rem; }
.figures dd { margin: 0; font: 600 1.6rem/1.2 var(--serif); }
blockquote { margin: 0.4rem 0; padding-inline-start: 0.8rem; border-inline-start: 3px solid var(--line); font-family: var(--serif); }
pre, code { font: 0.85em/1.5 ui-monospace, monospace; }
pre { white-space: pre-wrap; } pre code { font-size: 1em; }
.markdown { max-width: 50rem; }
.markdown > * { margin-block: 0.5rem; } .markdown > :first-child { margin-top: 0; } .markdown > :last-child { margin-bottom: 0; }
.markdown .heading { font-weight: 650; margin-top: 0.9rem; }
.markdown pre { background: var(--wash); border-radius: 0.4rem; padding: 0.6rem 0.8rem; }
.markdown table { display: block; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; }
th, td { text-align: left; padding: 0.45rem 0.8rem 0.45rem 0; border-bottom: 1px solid var(--line); }
th { color: var(--quiet); font-size: 0.85rem; font-weight: 500; }
.scroll { overflow-x: auto; position: relative; }
progress { display: block; accent-color: var(--accent); width: 5rem; }
td .tag { white-space: nowrap; }
mark { background: var(--warm); color: inherit; }
del { background: var(--gone); } ins { background: var(--new); }
.sentences a { color: inherit; text-decoration: none; } .sentences a:hover, .sentences [aria-current] { background: var(--warm); }
`;

const FORMS = `
details { margin: 0.5rem 0; }
summary { cursor: pointer; color: var(--accent); font-size: 0.925rem; width: fit-content; }
input, textarea, button, select { font: inherit; color: var(--ink); background: var(--card); border: 1px solid var(--quiet); border-radius: 0.4rem; padding: 0.3rem 0.6rem; max-width: 100%; }
label { max-width: 100%; }
label.wide { display: block; margin-top: 0.5rem; }
textarea { display: block; width: 100%; max-width: 50rem; margin: 0.2rem 0 0.6rem; }
button { cursor: pointer; color: var(--accent); border-color: var(--line); }
button:hover { border-color: currentColor; }
button.primary { background: var(--accent); border-color: var(--accent); color: var(--paper); }
button.danger { background: var(--danger); border-color: var(--danger); color: var(--paper); }
.card .actions, header button { font-size: 0.85rem; }
.card .actions button { padding: 0.15rem 0.6rem; }
.row { display: flex; flex-wrap: wrap; gap: 0.5rem 0.9rem; align-items: center; margin: 0.6rem 0; }
input[type="number"] { width: 6rem; }
`;

const CHARTS = `
.chart { width: 100%; height: 12rem; overflow: visible; }
.chart text { fill: var(--quiet); font-size: 0.8rem; } .chart line { stroke: var(--line); } .chart rect { fill: var(--accent); }
.chart path { fill: color-mix(in srgb, var(--accent) 18%, transparent); }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 2; vector-effect: non-scaling-stroke; }
.meta.ends { justify-content: space-between; }
.heat { width: auto; border-collapse: separate; border-spacing: 2px; font-size: 0.7rem; }
.heat th, .heat td { border: 0; padding: 0; text-align: center; font-size: inherit; }
.heat td { min-width: 1.5rem; height: 1.5rem; border-radius: 3px; background: var(--wash); }
.heat tbody th { position: sticky; left: 0; background: var(--paper); text-align: left; font-size: 0.9rem; padding-right: 0.7rem; white-space: nowrap; }
.heat td a { display: block; line-height: 1.5rem; color: inherit; text-decoration: none; }
.heat .level-1 { background: color-mix(in srgb, var(--accent) 20%, var(--paper)); }
.heat .level-2 { background: color-mix(in srgb, var(--accent) 42%, var(--paper)); }
.heat .level-3 { background: var(--accent); color: var(--paper); }
`;

const BOOK = `
.reading > h1 { max-width: 38rem; text-align: center; font-size: 2.1rem; margin: 2rem 0 0.6rem; }
.measure { max-width: 38rem; }
.measure > .meta { justify-content: center; }
.leaf { margin: 1.8rem 0; }
.passage { display: grid; gap: 0 4rem; grid-template-columns: minmax(0, 38rem) minmax(0, 1fr); align-items: start; }
.passage > div { position: relative; }
.passage .card { font-size: 0.875rem; padding: 0.5rem 0.7rem; }
.prose { font: 1.18rem/1.7 var(--serif); white-space: pre-wrap; margin: 0; max-width: 38rem; }
.prose.follows { text-indent: 1.5em; }
.prose.quotation { margin: 0.8rem 2rem; font-size: 1.08rem; }
.prose.heading { font-weight: 600; margin: 1.4rem 0 0.5rem; }
.prose.break { text-align: center; margin: 1rem 0; color: var(--quiet); }
.card .prose { font-size: 1rem; }
.kept { text-decoration: underline dotted var(--accent); text-underline-offset: 0.3em; }
#place { background: var(--wash); box-shadow: 0 0 0 0.4rem var(--wash); border-radius: 2px; }
.edit { position: absolute; top: 0.2rem; left: 100%; padding: 0.2rem 0.7rem; font-size: 0.8rem; white-space: nowrap; opacity: 0; }
.passage:hover .edit, .edit:focus { opacity: 1; }
.passage textarea { font: 1.1rem/1.6 var(--serif); }
.turning { display: flex; justify-content: space-between; gap: 1rem; margin: 1.2rem 0; }
.turning [rel="next"] { margin-left: auto; text-align: right; }
@media (hover: none) { .edit { opacity: 1; } }
`;

const NARROW = `
@media (max-width: 50rem) {
  .columns, .passage { grid-template-columns: minmax(0, 1fr); }
  .passage { padding-right: 1.6rem; }
  .passage .cards { margin-top: 0.5rem; }
  .edit { padding-inline: 0.3rem; opacity: 1; }
  .prose { font-size: 1.08rem; }
  progress { width: 4rem; }
  .parts, .tabs, table { font-size: 0.875rem; column-gap: 0.7rem; }
  header [role="search"] { flex: 1 1 9rem; }
  header input { width: 100%; }
}
@media print { header, nav, form, details, .edit { display: none; } }
`;

export const STYLE = [PAGE, PARTS, FORMS, CHARTS, BOOK, NARROW].join("");
