import{M as e,a as t,i as n,j as r,l as i,m as a,o,x as s}from"./common-1-CYdvYq9H.js";import{l as c,o as l}from"./message-zKr2P_Ud.js";import{i as u}from"./wording-Co22bNmL.js";import{Bt as d}from"./common-3-mbejbG0s.js";import{l as f}from"./common-2-CTk2416J.js";import{a as p}from"./facts-DuilXGoH.js";import{r as m}from"./run-B6hqXupQ.js";const h={Stringify:1,BeforeStream:2,Stream:3},g=(e,t)=>{let n=new String(e);return n.isEscaped=!0,n.callbacks=t,n},_=/[&<>'"]/,v=async(e,t)=>{let n=``;t||=[];let r=await Promise.all(e);for(let e=r.length-1;n+=r[e],!(--e<0);e--){let i=r[e];if(i==null||typeof i==`boolean`)continue;if(typeof i==`number`){n+=i;continue}typeof i==`object`&&t.push(...i.callbacks||[]);let a=i.isEscaped;if(typeof(i=await(typeof i==`object`?i.toString():i))==`object`&&t.push(...i.callbacks||[]),i.isEscaped??a)n+=i;else{let e=[n];y(i,e),n=e[0]}}return g(n,t)},y=(e,t)=>{let n=e.search(_);if(n===-1){t[0]+=e;return}let r,i,a=0;for(i=n;i<e.length;i++){switch(e.charCodeAt(i)){case 34:r=`&quot;`;break;case 39:r=`&#39;`;break;case 38:r=`&amp;`;break;case 60:r=`&lt;`;break;case 62:r=`&gt;`;break;default:continue}t[0]+=e.substring(a,i)+r,a=i+1}t[0]+=e.substring(a,i)},b=e=>{let t=e.callbacks;if(!t?.length)return e;let n=[e],r={};return t.forEach(e=>e({phase:h.Stringify,buffer:n,context:r})),n[0]},x=async(e,t,n,r,i)=>{typeof e==`object`&&!(e instanceof String)&&(e instanceof Promise||(e=e.toString()),e instanceof Promise&&(e=await e));let a=e.callbacks;if(!a?.length)return Promise.resolve(e);i?i[0]+=e:i=[e];let o=Promise.all(a.map(e=>e({phase:t,buffer:i,context:r}))).then(e=>Promise.all(e.filter(Boolean).map(e=>x(e,t,!1,r,i))).then(()=>i[0]));return n?g(await o,a):o},S=(e,...t)=>{let n=[``];for(let r=0,i=e.length-1;r<i;r++){n[0]+=e[r];let i=Array.isArray(t[r])?t[r].flat(1/0):[t[r]];for(let e=0,t=i.length;e<t;e++){let t=i[e];if(typeof t==`string`)y(t,n);else if(typeof t==`number`)n[0]+=t;else if(typeof t!=`boolean`&&t!=null){if(typeof t==`object`&&t.isEscaped){if(t.callbacks)n.unshift(``,t);else{let e=t.toString();e instanceof Promise?n.unshift(``,e):n[0]+=e}}else t instanceof Promise?n.unshift(``,t):y(t.toString(),n)}}}return n[0]+=e.at(-1),n.length===1?`callbacks`in n?g(b(g(n[0],n.callbacks))):g(n[0]):v(n,n.callbacks)};var C=d();const w=`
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
`;var T;const E=e=>`'sha256-${(0,C.createHash)(`sha256`).update(e).digest(`base64`)}'`,D=`default-src 'none'; base-uri 'none'; form-action 'self'; connect-src 'self'; style-src ${E(w)}; script-src ${E(`
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

function localise(root) {
  for (const time of all("time", root)) {
    const date = new Date(time.dateTime);
    time.title = time.textContent;
    time.textContent = date.toLocaleString(undefined, {
      year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
      month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
      second: /:..:/.test(time.textContent) ? "2-digit" : undefined,
    });
  }
  for (const field of all("[name=zone]", root)) field.defaultValue = timeZone;
  for (const link of all("a.zoned", root)) link.setAttribute("href", link.getAttribute("href") + "?zone=" + encodeURIComponent(timeZone));
}

const copy = document.querySelector("#copy");
if (copy) {
  copy.hidden = false;
  // The newer clipboard API is absent on a page without TLS.
  copy.onclick = () => {
    getSelection().selectAllChildren(document.querySelector("#export"));
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it now";
  };
}

const inUse = new Set();
for (const type of ["input", "focusin"]) {
  addEventListener(type, ({ target }) => target.matches?.("input, select, textarea") && inUse.add(target.form));
}

// A form that is in use never leaves the document, since that would close a phone's keyboard or menu.
function swap(current, next) {
  const pairs = [...current.children].flatMap((child) => {
    const form = [...inUse].find((one) => child.contains(one));
    const holdsTwin = (one) => [one, ...all("form", one)].some(({ id }) => id === form.id);
    const twin = form && [...next.children].find((one) => one.tagName === child.tagName && holdsTwin(one));
    return twin ? [[twin, child]] : [];
  });
  const kept = new Map(pairs);
  for (const child of [...current.childNodes]) if (![...kept.values()].includes(child)) child.remove();
  let previous;
  for (const node of [...next.childNodes]) {
    const own = kept.get(node);
    if (own && !inUse.has(own)) swap(own, node);
    if (!own) previous ? previous.after(node) : current.prepend(node);
    previous = own ?? node;
  }
}

const main = document.querySelector("main");
const focusable = () => all("a, button, summary", main);
const nameOf = (element) => element.getAttribute("href") ?? element.form?.action + element.textContent;
const foldOf = (details) => details.id || details.firstElementChild.textContent;
let shown = main.innerHTML;
let shownAt = Date.now();
localise(document);

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.status);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const content = next.querySelector("main");
  // Text that is selected is about to be copied, but a selection that was forgotten must not freeze the page.
  const isCopying = !getSelection().isCollapsed && Date.now() - shownAt < 60000;
  if (isCopying) return;
  shownAt = Date.now();
  if (content.innerHTML === shown) return;
  shown = content.innerHTML;
  localise(content);
  // A parsed document has no scripts, so these would show.
  for (const fallback of all("noscript", content)) fallback.remove();
  const opened = all("details[open]").map(foldOf);
  for (const details of all("details", content)) details.open ||= opened.includes(foldOf(details));
  const focused = document.activeElement;
  const namesakes = () => focusable().filter((element) => nameOf(element) === nameOf(focused));
  const place = namesakes().indexOf(focused);
  main.dataset.refresh = content.dataset.refresh ?? "";
  swap(main, content);
  document.title = next.title;
  if (place >= 0) (namesakes()[place] ?? namesakes()[0])?.focus({ preventScroll: true });
}

while (main.dataset.refresh) {
  await new Promise((resolve) => setTimeout(resolve, main.dataset.refresh * 1000));
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  document.querySelector("#offline").hidden = await refresh().then(() => true, () => false);
}
`)}`,O={"content-security-policy":`${D}; frame-ancestors 'none'`};function k(e,t,n={}){let{standalone:i,mayReload:a,above:o}=n,s=i?void 0:n.refreshSeconds,c=S`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${D}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
${s&&a&&S`<noscript><meta http-equiv="refresh" content="${s}"></noscript>`}
<title>${e} · Agent-Reach</title>
<style>${g(w)}</style>
</head>
<body>
${!i&&S`<nav><a href="/">Agent-Reach</a><a href="/incidents">Incidents</a><a href="/runs">Runs</a></nav>`}
${s&&S`<p id="offline" class="notice bad" role="alert" hidden>The server does not answer, so this page may be out of date.</p>`}
${o}
<main${s&&S` data-refresh="${s}"`}>${t}</main>
${!i&&S(T||=function(e,t){return t||=e.slice(0),Object.freeze(Object.defineProperties(e,{raw:{value:Object.freeze(t)}}))}([`<script type="module">`,`<\/script>`]),g(`
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

function localise(root) {
  for (const time of all("time", root)) {
    const date = new Date(time.dateTime);
    time.title = time.textContent;
    time.textContent = date.toLocaleString(undefined, {
      year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
      month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
      second: /:..:/.test(time.textContent) ? "2-digit" : undefined,
    });
  }
  for (const field of all("[name=zone]", root)) field.defaultValue = timeZone;
  for (const link of all("a.zoned", root)) link.setAttribute("href", link.getAttribute("href") + "?zone=" + encodeURIComponent(timeZone));
}

const copy = document.querySelector("#copy");
if (copy) {
  copy.hidden = false;
  // The newer clipboard API is absent on a page without TLS.
  copy.onclick = () => {
    getSelection().selectAllChildren(document.querySelector("#export"));
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it now";
  };
}

const inUse = new Set();
for (const type of ["input", "focusin"]) {
  addEventListener(type, ({ target }) => target.matches?.("input, select, textarea") && inUse.add(target.form));
}

// A form that is in use never leaves the document, since that would close a phone's keyboard or menu.
function swap(current, next) {
  const pairs = [...current.children].flatMap((child) => {
    const form = [...inUse].find((one) => child.contains(one));
    const holdsTwin = (one) => [one, ...all("form", one)].some(({ id }) => id === form.id);
    const twin = form && [...next.children].find((one) => one.tagName === child.tagName && holdsTwin(one));
    return twin ? [[twin, child]] : [];
  });
  const kept = new Map(pairs);
  for (const child of [...current.childNodes]) if (![...kept.values()].includes(child)) child.remove();
  let previous;
  for (const node of [...next.childNodes]) {
    const own = kept.get(node);
    if (own && !inUse.has(own)) swap(own, node);
    if (!own) previous ? previous.after(node) : current.prepend(node);
    previous = own ?? node;
  }
}

const main = document.querySelector("main");
const focusable = () => all("a, button, summary", main);
const nameOf = (element) => element.getAttribute("href") ?? element.form?.action + element.textContent;
const foldOf = (details) => details.id || details.firstElementChild.textContent;
let shown = main.innerHTML;
let shownAt = Date.now();
localise(document);

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.status);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const content = next.querySelector("main");
  // Text that is selected is about to be copied, but a selection that was forgotten must not freeze the page.
  const isCopying = !getSelection().isCollapsed && Date.now() - shownAt < 60000;
  if (isCopying) return;
  shownAt = Date.now();
  if (content.innerHTML === shown) return;
  shown = content.innerHTML;
  localise(content);
  // A parsed document has no scripts, so these would show.
  for (const fallback of all("noscript", content)) fallback.remove();
  const opened = all("details[open]").map(foldOf);
  for (const details of all("details", content)) details.open ||= opened.includes(foldOf(details));
  const focused = document.activeElement;
  const namesakes = () => focusable().filter((element) => nameOf(element) === nameOf(focused));
  const place = namesakes().indexOf(focused);
  main.dataset.refresh = content.dataset.refresh ?? "";
  swap(main, content);
  document.title = next.title;
  if (place >= 0) (namesakes()[place] ?? namesakes()[0])?.focus({ preventScroll: true });
}

while (main.dataset.refresh) {
  await new Promise((resolve) => setTimeout(resolve, main.dataset.refresh * 1000));
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  document.querySelector("#offline").hidden = await refresh().then(() => true, () => false);
}
`))}
</body>
</html>
`;return r(String(c))}const A={good:[`healthy`,`ok`,`acted`,`resolved`,`recovering`,`closed`,`ended`],bad:[`failing`,`failed`,`refused`,`timed_out`,`not_found`,`open`,`firing`,`critical`,`action failed`,`not delivered`],warn:[`unknown`,`stale`,`evidence-only`,`diagnosed`,`warning`,`flapping`,`late`,`awaits approval`]},j={"evidence-only":`evidence gathered`,timed_out:`timed out`,not_found:`not found`};function M(e=``){return Object.entries(A).find(([,t])=>t.includes(e))?.[0]??`plain`}function N(e){return S`<span class="badge ${M(e)}">${j[e]??e}</span>`}function P(e){return N(m(e)?`failed`:e.health??e.outcome??e.status)}function F(t,n){let r=e(n);return r?S`<a href="${r}">${t}</a>`:S`${t}`}function I(e,t){return`/runs/${encodeURIComponent(e)}${t?`?target=${encodeURIComponent(t)}`:``}`}function L(e){return`/incidents/${encodeURIComponent(e)}`}function R(e){return S`<time datetime="${new Date(e).toISOString()}">${p(e)}</time>`}function z(e){let t=e.split(l).map((e,t)=>{let n=t%2==1?c(e):NaN;return Number.isNaN(n)?e:S`<time datetime="${new Date(n).toISOString()}">${e}</time>`});return S`${t}`}function B(e){return e<1e3?`${Math.round(e)} ms`:`${(e/1e3).toFixed(1)} s`}function V(...e){return S`<div class="dim">${e.filter(Boolean).map((e,t)=>S`${t>0&&` \u00B7 `}${e}`)}</div>`}function H(e,t,n){if(t.length===0&&!n)return S``;let r=S`<ul class="rows">${t.map(e=>S`<li>${e}</li>`)}</ul>`;return S`<section><h2>${e}</h2>${t.length>0?r:V(n)}</section>`}function U(e){let{title:t,columns:n,rows:r,chartColumn:i}=e,a=t=>f(e,t)?`number`:``,o=r.map(e=>Number(e[i??-1])),s=(e=0)=>S`<td class="bar"><svg aria-hidden="true"><rect height="100%" width="${100*e/Math.max(1,...o)}%"/></svg></td>`,c=r.map((e,t)=>{let n=e.map((e,t)=>{let n=typeof e==`object`?F(e.text,e.url):e.toLocaleString(`en-US`);return S`<td class="${a(t)}">${n}</td>`});return S`<tr>${n}${i!==void 0&&s(o[t])}</tr>`}),l=n.map((e,t)=>S`<th class="${a(t)}">${e}</th>`);return S`<div class="wide"><table aria-label="${t}"><thead><tr>${l}</tr></thead><tbody>${c}</tbody></table></div>`}function W(e,t){let n=e.text.split(`
`).map((t,n)=>({number:e.line+n,text:t}));return S`<figure><figcaption>${F(i(e),e.url)}</figcaption>${G(n,t)}</figure>`}function G(e,t){let n=e.map((n,r)=>{let i=r>0&&e[r-1]?.number!==n.number-1?`after-gap`:``;return t(n)?S`<mark class="${i}" data-line="${n.number}">${n.text}</mark>`:S`<div class="${i}" data-line="${n.number}">${n.text}</div>`});return S`<div class="lines">${n}</div>`}function K(e,n){switch(e.type){case`step`:return S`${e.text}`;case`command`:return q(e.call);case`brief`:return S`Evidence${e.exhibits.map(e=>J(e,n))}`;case`tool`:return S`Result of <code>${e.name}</code>
${V(S`<code>${s(JSON.stringify(e.arguments??{}),500)}</code>`,e.note)}
${e.shown.map(e=>J(e,n))}`;case`reply`:{let n=e.calls.map(({name:e})=>e).join(`, `),r=`${t(e.inputTokens,`token`)} in, ${e.outputTokens.toLocaleString(`en-US`)} out`;return S`The model ${n?`asked for ${n}`:`answered`}${V(r,B(e.durationMs))}`}}}function q({name:e,argv:t,status:r,exitCode:i,reason:a,durationMs:o}){return S`${N(r)} <code>${t?n(t):e}</code>
${V(a,!!i&&`exit code ${i}`,r!==`refused`&&B(o))}`}function J({source:e,lines:n},r){let i=({number:t,text:n})=>r.some(r=>r.source===e&&r.text.split(`
`)[t-r.line]===n),a=n.filter(i).length,o=t(n.length,`line`)+(a>0?`, ${a} cited`:``);return S`<details${a>0&&` open`}><summary>${e} <span class="dim">${o}</span></summary>${G(n,i)}</details>`}function Y(e,t,{standalone:n=!0,incidents:r=[],target:i}={}){var a;let{report:s,alerts:c=[]}=e,l=s?.findings.flatMap(({evidence:e})=>e)??[],d=S`<h1>${F(e.title,s?.url)}</h1>
${V(P(e),e.kind,e.playbook,e.machine,R(e.createdAt),S`<code>${e.id}</code>`)}
${e.status!==`done`&&S`<p role="status">This run is ${e.status}. The page follows it.</p>`}
${e.reason&&!(e.kind!==`ask`&&e.reason.includes(`no model is set up`))&&S`<p>${z(e.reason)}</p>`}
${s&&X(s)}
${H(`Alerts`,c.slice(0,20).map(ee))}
${c.length>20&&V(`And ${c.length-20} more.`)}
${i?S`<p><a href="${I(e.id)}">This patrol for every target</a></p>`:function(e,t){let n=e.flatMap(e=>K(e,t)??[]);return n.length===0?S``:S`<section><h2>Timeline</h2><ol class="timeline">${n.map(e=>S`<li>${e}</li>`)}</ol></section>`}(t,l)}
${s&&((a=s).usage.modelCalls===0?V(`It took ${B(a.durationMs)}.`):S`<section><h2>Cost</h2>${V(o(a))}</section>`)}`,f=r.map(e=>S`<p class="notice">Part of the incident <a href="${L(e.id)}">${u(e)}</a></p>`),p=f.length>3?S`<details><summary>Its incidents</summary>${f}</details>`:S`${f}`;return k(e.title,d,{standalone:n,above:p,mayReload:!0,refreshSeconds:e.status===`done`?void 0:2})}function X({findings:e,checks:t,proposals:n,warnings:r}){let i=r.map(e=>S`${e}`);return S`${e.map(Z)}
${H(`Checks`,t.map(Q))}
${H(`Proposed, not run`,n.map($))}
${H(`Not checked`,i)}`}function Z(e){let{subject:t,url:n,nextSteps:r,evidence:i,facts:o=[],tables:s=[]}=e;return S`<article class="finding">
${t&&S`<p><strong>${F(t,n)}</strong></p>`}
<p class="prose">${a(e)}</p>
${r.map((e,t)=>S`<p><strong>${t===0?`Next`:`Then`}:</strong> ${e}</p>`)}
${i.map(e=>W(e,()=>!0))}
${s.map(e=>S`<h3>${e.title}</h3>${U(e)}`)}
${o.map(({text:e,links:t=[]})=>V(z(e),...t.map(e=>F(e.text,e.url))))}
</article>`}function Q({name:e,state:t,reason:n,seen:r}){return S`${N(t)} ${e}${(n??r)&&V(n??r)}`}function $({argv:e,reason:t}){return S`<code>${n(e)}</code>${V(t)}`}function ee({status:e,labels:{alertname:t=``,...n},annotations:r,url:i}){let a=Object.entries(n).map(([e,t])=>`${e}=${t}`),o=r.summary??r.description;return S`${N(e)} ${F(t,i)}${o&&o!==t&&S`: ${o}`}${V(...a)}`}export{h as _,L as a,P as c,U as d,M as f,S as g,k as h,N as i,I as l,O as m,W as n,F as o,z as p,V as r,R as s,Y as t,H as u,x as v};