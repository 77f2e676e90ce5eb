export const STYLE = `
:root {
  color-scheme: light dark;
  --surface: light-dark(#fff, #141518); --sunken: light-dark(#f1f1f0, #1e2024); --line: light-dark(#e6e6e4, #2f3137);
  --text: light-dark(#18191c, #ececee); --muted: light-dark(#5f626a, #9fa2ab); --accent: light-dark(#3b4fc4, #98a6ff);
  --good: light-dark(#136c43, #62d29b); --warn: light-dark(#855400, #ecbb5c); --bad: light-dark(#b42327, #ff9391);
  font: 15px/1.55 system-ui, sans-serif; background: var(--surface); color: var(--text);
}
* { box-sizing: border-box }
body { max-width: 70rem; margin: 0 auto; padding: 1.5rem 1rem 6rem; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.7rem }
h2 { margin: 2.75rem 0 0; font-size: 1.25rem; scroll-margin-top: 1rem }
h3 { margin: 1.25rem 0 .25rem; font-size: .95rem }
p, dd { margin: .5rem 0 .75rem }
dt { font-weight: 600 }
dd { margin-top: 0 }
a { color: var(--accent) }
code, pre, b, .method, .path { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: .87rem }
code { padding: .05em .3em; border-radius: 4px; background: var(--sunken) }
pre { margin: .75rem 0; padding: .75rem 1rem; border-radius: 8px; background: var(--sunken); white-space: pre-wrap }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1rem; margin-bottom: 1.5rem }
nav a { padding: .15rem 0; text-decoration: none }
nav a:hover { text-decoration: underline }
details { border-top: 1px solid var(--line) }
details:last-child { border-bottom: 1px solid var(--line) }
details > div { padding: 0 .5rem 1.25rem }
summary { display: grid; grid-template-columns: 3.9rem 1fr auto; align-items: baseline; padding: .6rem .5rem; cursor: pointer }
summary::-webkit-details-marker { display: none }
summary::after { content: "+" / ""; grid-area: 1 / 3; padding-left: .5rem; color: var(--muted) }
[open] > summary::after { content: "−" / "" }
summary:hover, [open] > summary { background: var(--sunken) }
.about { grid-column: 2; color: var(--muted) }
.method { font-weight: 700; color: var(--warn) }
.get { color: var(--accent) }
.post { color: var(--good) }
.delete { color: var(--bad) }
.fields { margin: 0; padding: 0; list-style: none }
.fields li { padding: .3rem 0 }
.fields .fields { margin-top: .25rem; padding-left: .85rem; border-left: 2px solid var(--line) }
.fields p { margin: 0; font-size: .93rem }
.type, .optional, .required { margin-left: .35rem; font-size: .85rem; color: var(--muted) }
.required { color: var(--bad) }
@media (min-width: 52rem) {
  body { display: grid; grid-template-columns: 11rem minmax(0, 1fr); gap: 2rem; padding: 2.5rem 2rem 6rem }
  nav { position: sticky; top: 2.5rem; flex-direction: column; align-self: start }
}`;
