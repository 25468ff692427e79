import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{d as A}from"./chunk-RLGAP76K.js";import{a as R,b as C,d as T}from"./chunk-4SB72EPW.js";import{b as x,e as P,f as E,g as $,i as O}from"./chunk-BQLZL4I7.js";var D={Stringify:1,BeforeStream:2,Stream:3},u=(e,r)=>{let t=new String(e);return t.isEscaped=!0,t.callbacks=r,t},H=/[&<>'"]/,L=async(e,r)=>{let t="";r||=[];let n=await Promise.all(e);for(let o=n.length-1;t+=n[o],o--,!(o<0);o--){let a=n[o];if(a==null||typeof a=="boolean")continue;if(typeof a=="number"){t+=a;continue}typeof a=="object"&&r.push(...a.callbacks||[]);let c=a.isEscaped;if(a=await(typeof a=="object"?a.toString():a),typeof a=="object"&&r.push(...a.callbacks||[]),a.isEscaped??c)t+=a;else{let l=[t];k(a,l),t=l[0]}}return u(t,r)},k=(e,r)=>{let t=e.search(H);if(t===-1){r[0]+=e;return}let n,o,a=0;for(o=t;o<e.length;o++){switch(e.charCodeAt(o)){case 34:n="&quot;";break;case 39:n="&#39;";break;case 38:n="&amp;";break;case 60:n="&lt;";break;case 62:n="&gt;";break;default:continue}r[0]+=e.substring(a,o)+n,a=o+1}r[0]+=e.substring(a,o)},B=e=>{let r=e.callbacks;if(!r?.length)return e;let t=[e],n={};return r.forEach(o=>o({phase:D.Stringify,buffer:t,context:n})),t[0]},J=async(e,r,t,n,o)=>{typeof e=="object"&&!(e instanceof String)&&(e instanceof Promise||(e=e.toString()),e instanceof Promise&&(e=await e));let a=e.callbacks;if(!a?.length)return Promise.resolve(e);o?o[0]+=e:o=[e];let c=Promise.all(a.map(l=>l({phase:r,buffer:o,context:n}))).then(l=>Promise.all(l.filter(Boolean).map(s=>J(s,r,!1,n,o))).then(()=>o[0]));return t?u(await c,a):c};var i=(e,...r)=>{let t=[""];for(let n=0,o=e.length-1;n<o;n++){t[0]+=e[n];let a=Array.isArray(r[n])?r[n].flat(1/0):[r[n]];for(let c=0,l=a.length;c<l;c++){let s=a[c];if(typeof s=="string")k(s,t);else if(typeof s=="number")t[0]+=s;else{if(typeof s=="boolean"||s===null||s===void 0)continue;if(typeof s=="object"&&s.isEscaped)if(s.callbacks)t.unshift("",s);else{let d=s.toString();d instanceof Promise?t.unshift("",d):t[0]+=d}else s instanceof Promise?t.unshift("",s):k(s.toString(),t)}}}return t[0]+=e.at(-1),t.length===1?"callbacks"in t?u(B(u(t[0],t.callbacks))):u(t[0]):L(t,t.callbacks)};import{createHash as X}from"node:crypto";var w=`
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
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; overflow-wrap: normal; }
caption { text-align: left; font-weight: 600; padding-top: .5rem; }
th, td { padding: .2rem .75rem .2rem 0; text-align: left; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { width: 40%; } time, table:has(.bar) :is(th, td) { white-space: nowrap; }
.bar svg { display: block; width: 100%; min-width: 4rem; height: .8rem; fill: var(--link); }
`;var G=`default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-${X("sha256").update(w).digest("base64")}'`;function j(e,r,{standalone:t,refreshSeconds:n}={}){let o=i`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${G}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
${n&&!t&&i`<meta http-equiv="refresh" content="${n}">`}
<title>${e} · Agent-Reach</title>
<style>${u(w)}</style>
</head>
<body>
${!t&&i`<nav><a href="/">Agent-Reach</a><a href="/runs">Runs</a></nav>`}
<main>${r}</main>
</body>
</html>
`;return C(String(o))}var K={good:["healthy","ok","acted","resolved"],bad:["failing","failed","refused","timed_out","not_found","open","firing"],warn:["unknown","stale","evidence-only","diagnosed"]};function V(e=""){return Object.entries(K).find(([,r])=>r.includes(e))?.[0]??"plain"}function g(e){return i`<span class="badge ${V(e)}">${e.replace("_"," ")}</span>`}function N({health:e,outcome:r,status:t}){return g(e??r??t)}function f(e,r){let t=R(r);return t?i`<a href="${t}">${e}</a>`:i`${e}`}function $e(e){return`/runs/${encodeURIComponent(e)}`}function W(e){return`${new Date(e).toISOString().slice(0,19).replace("T"," ")} UTC`}function z(e){return i`<time datetime="${new Date(e).toISOString()}">${W(e)}</time>`}function v(e){return e<1e3?`${Math.round(e)} ms`:`${(e/1e3).toFixed(1)} s`}function p(...e){return i`<div class="dim">${e.filter(Boolean).map((r,t)=>i`${t>0&&" \xB7 "}${r}`)}</div>`}function h(e,r,t){if(r.length===0&&!t)return i``;let n=i`<ul class="rows">${r.map(o=>i`<li>${o}</li>`)}</ul>`;return i`<section><h2>${e}</h2>${r.length>0?n:p(t)}</section>`}function I(e){let{title:r,columns:t,rows:n,chartColumn:o}=e,a=m=>A(e,m)?"number":"",c=n.map(m=>Number(m[o??-1])),l=(m=0)=>i`<td class="bar"><svg aria-hidden="true"><rect height="100%" width="${100*m/Math.max(1,...c)}%"/></svg></td>`,s=n.map((m,y)=>{let U=m.map((b,F)=>{let Y=typeof b=="object"?f(b.text,b.url):b.toLocaleString("en-US");return i`<td class="${a(F)}">${Y}</td>`});return i`<tr>${U}${o!==void 0&&l(c[y])}</tr>`}),d=t.map((m,y)=>i`<th class="${a(y)}">${m}</th>`);return i`<div class="wide"><table aria-label="${r}"><thead><tr>${d}</tr></thead><tbody>${s}</tbody></table></div>`}function _(e,r){let t=e.flatMap(n=>Z(n,r)??[]);return t.length===0?i``:i`<section><h2>Timeline</h2><ol class="timeline">${t.map(n=>i`<li>${n}</li>`)}</ol></section>`}function S(e,r){let t=e.map((n,o)=>{let a=o>0&&e[o-1]?.number!==n.number-1?"after-gap":"";return r(n)?i`<mark class="${a}" data-line="${n.number}">${n.text}</mark>`:i`<div class="${a}" data-line="${n.number}">${n.text}</div>`});return i`<div class="lines">${t}</div>`}function Z(e,r){switch(e.type){case"step":return i`${e.text}`;case"command":return q(e.call);case"brief":return i`Evidence for the model${e.exhibits.map(t=>Q(t,r))}`;case"tool":return i`Result of <code>${e.name}</code>
${p(i`<code>${T(JSON.stringify(e.arguments??{}),500)}</code>`,e.note)}
${e.shown.map(t=>Q(t,r))}`;case"reply":{let t=e.calls.map(({name:o})=>o).join(", "),n=`${x(e.inputTokens,"token")} in, ${e.outputTokens.toLocaleString("en-US")} out`;return i`The model ${t?`asked for ${t}`:"answered"}${p(n,v(e.durationMs))}`}default:return}}function q({name:e,argv:r,status:t,exitCode:n,reason:o,durationMs:a}){return i`${g(t)} <code>${r?$(r):e}</code>
${p(o,!!n&&`exit code ${n}`,t!=="refused"&&v(a))}`}function Q({source:e,lines:r},t){let n=({number:c,text:l})=>t.some(s=>s.source===e&&s.text.split(`
`)[c-s.line]===l),o=r.filter(n).length,a=x(r.length,"line")+(o>0?`, ${o} cited`:"");return i`<details${o>0&&" open"}><summary>${e} <span class="dim">${a}</span></summary>${S(r,n)}</details>`}var M=20;function Ee(e,r,{standalone:t=!0}={}){let{report:n,alerts:o=[]}=e,a=n?.findings.flatMap(({evidence:l})=>l)??[],c=i`<h1>${f(e.title,n?.url)}</h1>
${p(N(e),e.kind,e.playbook,e.machine,z(e.createdAt),i`<code>${e.id}</code>`)}
${e.reason&&i`<p>${e.reason}</p>`}
${n&&ee(n)}
${h("Alerts",o.slice(0,M).map(ie))}
${o.length>M&&p(`And ${o.length-M} more.`)}
${_(r,a)}
${n&&i`<section><h2>Cost</h2>${p(O(n))}</section>`}`;return j(e.title,c,{standalone:t,refreshSeconds:e.status==="done"?void 0:2})}function ee({findings:e,checks:r,proposals:t,warnings:n}){let o=n.map(a=>i`${a}`);return i`${e.map(te)}
${h("Checks",r.map(ne))}
${h("Proposed, not run",t.map(oe))}
${h("Not checked",o)}`}function te(e){let{subject:r,url:t,nextSteps:n,evidence:o,facts:a=[],tables:c=[]}=e;return i`<article class="finding">
${r&&i`<p><strong>${f(r,t)}</strong></p>`}
<p class="prose">${P(e)}</p>
${n.map((l,s)=>i`<p><strong>${s===0?"Next":"Then"}:</strong> ${l}</p>`)}
${o.map(re)}
${c.map(l=>i`<h3>${l.title}</h3>${I(l)}`)}
${a.map(({text:l,links:s=[]})=>p(l,...s.map(d=>f(d.text,d.url))))}
</article>`}function re(e){let r=e.text.split(`
`).map((t,n)=>({number:e.line+n,text:t}));return i`<figure><figcaption>${f(E(e),e.url)}</figcaption>${S(r,()=>!0)}</figure>`}function ne({name:e,state:r,reason:t}){return i`${g(r)} ${e}${t&&p(t)}`}function oe({argv:e,reason:r}){return i`<code>${$(e)}</code>${p(r)}`}function ie({status:e,labels:{alertname:r="",...t},annotations:n,url:o}){let a=Object.entries(t).map(([l,s])=>`${l}=${s}`),c=n.summary??n.description;return i`${g(e)} ${f(r,o)}${c&&c!==r&&i`: ${c}`}${p(...a)}`}export{D as a,J as b,i as c,G as d,j as e,V as f,g,N as h,f as i,$e as j,W as k,z as l,p as m,h as n,I as o,Ee as p};
