export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#fbfaf7, #17181a); --card: light-dark(#fff, #202226); --ink: light-dark(#22211f, #e6e4df);
  --quiet: light-dark(#69655d, #a3a19b); --line: light-dark(#e3dfd6, #36383d); --accent: light-dark(#1d6a62, #6fc7ba);
  --warm: light-dark(#fcefcf, #4a3c17); --gone: light-dark(#fbe0dc, #552a27); --new: light-dark(#d9f1df, #20452f);
  --serif: Charter, "Iowan Old Style", Georgia, serif;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }
header, main { max-width: 72rem; margin: auto; padding: 0.8rem 1.2rem; }
header { display: flex; flex-wrap: wrap; gap: 0.6rem 1.5rem; align-items: center; border-bottom: 1px solid var(--line); }
header strong { font: 600 1.15rem var(--serif); }
header nav { display: flex; gap: 1.1rem; margin-right: auto; }
header a { color: var(--quiet); text-decoration: none; padding: 0.3rem 0; }
header a[aria-current] { color: var(--ink); box-shadow: 0 2px var(--accent); }
main { padding-bottom: 4rem; outline: none; }
h1 { font: 600 1.9rem/1.2 var(--serif); margin: 0.8rem 0 0.4rem; }
h2 { font: 600 1.25rem var(--serif); margin: 1.8rem 0 0.5rem; }
h3 { font-size: 0.85rem; color: var(--quiet); margin: 1rem 0 0.3rem; text-transform: capitalize; }
a { color: var(--accent); text-underline-offset: 0.15em; }
:focus-visible:not(main) { outline: 2px solid var(--accent); outline-offset: 2px; }
.skip:not(:focus) { position: absolute; clip-path: inset(50%); }
.quiet, .meta { color: var(--quiet); font-size: 0.875rem; }
.meta { display: flex; flex-wrap: wrap; gap: 0.2rem 0.8rem; align-items: center; margin-top: 0.3rem; }
.meta form { margin-left: auto; }
.text { white-space: pre-wrap; margin: 0; max-width: 50rem; }
.tag { display: inline-block; border: 1px solid var(--line); border-radius: 1rem; padding: 0 0.55rem; font-size: 0.8rem; }
.tag.warn { background: var(--warm); color: var(--ink); border-color: transparent; }
.cards { list-style: none; margin: 0; padding: 0; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 0.5rem; padding: 0.7rem 0.9rem; margin: 0 0 0.5rem; }
.card .cards { margin-top: 0.7rem; }
.card.user, .card:target { border-left: 3px solid var(--accent); }
.narrow { display: none; }
.columns { display: grid; gap: 0 2.5rem; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
pre { white-space: pre-wrap; font: 0.8rem/1.5 ui-monospace, monospace; }
summary { cursor: pointer; color: var(--accent); }
input, textarea, button, select { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--quiet); border-radius: 0.4rem; padding: 0.3rem 0.6rem; max-width: 100%; }
textarea { display: block; width: 100%; max-width: 50rem; margin: 0.4rem 0 0.6rem; }
button { cursor: pointer; color: var(--accent); border-color: var(--accent); }
.meta button { padding: 0.1rem 0.6rem; }
form.row { display: flex; flex-wrap: wrap; gap: 0.5rem; align-items: center; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; }
th, td { text-align: left; padding: 0.45rem 0.8rem 0.45rem 0; border-bottom: 1px solid var(--line); }
th { color: var(--quiet); font-size: 0.85rem; font-weight: 500; }
.scroll { overflow-x: auto; }
progress { accent-color: var(--accent); width: 7rem; margin-right: 0.6rem; }
.passage { display: grid; gap: 0 2rem; grid-template-columns: minmax(0, 40rem) minmax(0, 1fr); align-items: start; }
.prose { font: 1.15rem/1.7 var(--serif); white-space: pre-wrap; margin: 0 0 1rem; max-width: 40rem; }
.passage .card { font-size: 0.875rem; }
mark { background: var(--warm); color: inherit; }
del { background: var(--gone); } ins { background: var(--new); }
svg { width: 100%; height: 14rem; overflow: visible; }
svg text { fill: var(--quiet); font-size: 0.8rem; } svg line { stroke: var(--line); } svg rect { fill: var(--accent); }
@media (max-width: 50rem) {
  .narrow { display: block; }
  .columns, .passage { grid-template-columns: minmax(0, 1fr); }
  progress { display: block; width: 4rem; }
  header [role="search"] { flex: 1 1 11rem; }
  header input { width: 100%; }
}
`;
