export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f8fa; --line: #d1d9e0; --text: #1f2328; --dim: #59636e; --link: #0550ae;
  --good: #1a7f37; --bad: #cf222e; --warn: #8a5a00; --mark: #fff1b3;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0d1117; --panel: #161b22; --line: #3d444d; --text: #e6edf3; --dim: #9ca6b1; --link: #6cb6ff;
    --good: #3fb950; --bad: #ff7b72; --warn: #e3b341; --mark: #463800;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 0 1rem 2rem; max-width: 58rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
a { color: var(--link); }
nav { display: flex; gap: 1.25rem; padding: .75rem 0; border-bottom: 1px solid var(--line); }
nav a { text-decoration: none; }
nav :first-child { font-weight: 600; color: inherit; }
h1 { font-size: 1.4rem; line-height: 1.25; margin: 1.25rem 0 .5rem; }
h2 { font-size: 1.1rem; margin: 1.75rem 0 .5rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .4rem 0; }
code, .lines { font: .85rem/1.45 ui-monospace, monospace; }
summary { cursor: pointer; }
.dim, figcaption { color: var(--dim); font-size: .875rem; }
.prose { white-space: pre-wrap; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .plain { color: var(--dim); }
.badge { border: 1px solid; border-radius: 1rem; padding: 0 .5rem; font-size: .8rem; white-space: nowrap; }
.rows { list-style: none; margin: 0; padding: 0; }
.rows > li { padding: .5rem 0; border-top: 1px solid var(--line); }
.finding { border: 1px solid var(--line); border-radius: .5rem; padding: .5rem 1rem; margin: 1rem 0; }
figure { margin: .5rem 0; }
.lines { background: var(--panel); border-radius: .375rem; padding: .375rem 0; margin: .25rem 0; }
.lines > * { display: flex; padding-right: .5rem; white-space: pre-wrap; }
.lines > ::before {
  content: attr(data-line); flex: none; width: 6ch; padding-right: 1ch; text-align: right; color: var(--dim);
}
.lines > .after-gap { border-top: 1px dashed var(--line); }
.lines > mark { background: var(--mark); color: inherit; box-shadow: inset 3px 0 var(--warn); }
.timeline { list-style: none; margin: 0 0 0 .3rem; padding: 0; border-left: 2px solid var(--line); }
.timeline > li { position: relative; padding: .3rem 0 .3rem 1rem; }
.timeline > li::before {
  content: ""; position: absolute; left: -6px; top: .75rem; width: 10px; height: 10px; border-radius: 50%;
  background: var(--line);
}
.strip { display: flex; align-items: end; gap: 2px; height: 1.75rem; margin-top: .25rem; }
.strip a { flex: 0 1 1rem; height: 100%; border-radius: 2px; background: currentColor; }
.strip .good { height: 45%; } .strip .warn { height: 72%; } .strip .plain { height: 20%; }
.brief { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; margin: .1rem 0; }
.parts > .rows { margin: .5rem 0 0 .3rem; padding-left: .75rem; border-left: 2px solid var(--line); }
#open-incidents { margin-top: .5rem; } footer { margin-top: 1.5rem; }
#export { white-space: pre-wrap; font: .85rem/1.45 ui-monospace, monospace; user-select: all; }
.notice { border-left: 3px solid var(--warn); padding: .25rem .75rem; background: var(--panel); }
.finding h2 { margin-top: .25rem; }
.targets { list-style: none; margin: .25rem 0 0; padding: 0; } .targets li { padding: .1rem 0; }
form { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem; margin: .5rem 0; }
label { display: flex; flex: 1 1 8rem; flex-direction: column; color: var(--dim); font-size: .875rem; min-width: 0; }
button, input, select, textarea, .actions summary {
  font: inherit; font-size: 1rem; color: var(--text); background: var(--panel); min-height: 2.5rem;
  border: 1px solid var(--line); border-radius: .375rem; padding: .4rem .75rem;
}
button { cursor: pointer; }
button.primary { background: var(--link); border-color: var(--link); color: var(--page); font-weight: 600; }
.actions { display: flex; flex-wrap: wrap; align-items: start; gap: .5rem; margin: .75rem 0; }
.actions > a { align-self: center; } label.long { flex-basis: 16rem; }
.actions > form { margin: 0; } .actions > [open] { flex-basis: 100%; } .actions summary { width: fit-content; }
form .dim { flex-basis: 100%; }
.chart > div { display: flex; gap: .5rem; height: 5rem; }
.chart .dim { display: flex; flex: none; flex-direction: column; justify-content: space-between; text-align: right; }
.chart svg { flex: 1; min-width: 0; height: 100%; background: var(--panel); border-radius: .375rem; }
.chart :is(line, polyline) { fill: none; stroke: var(--link); stroke-width: 2; vector-effect: non-scaling-stroke; }
.chart line { stroke: var(--bad); stroke-width: 1; stroke-dasharray: 4 4; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; overflow-wrap: normal; }
caption { text-align: left; font-weight: 600; padding-top: .5rem; }
th, td { padding: .2rem .75rem .2rem 0; text-align: left; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { width: 40%; } time, table:has(.bar) :is(th, td) { white-space: nowrap; }
.bar svg { display: block; width: 100%; min-width: 4rem; height: .8rem; fill: var(--link); }
`;
