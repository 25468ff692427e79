import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{e as t}from"./chunk-52AMOIVA.js";function m(r,n){let i=n.map(({text:o})=>o);for(let o of r.flatMap(({known:e})=>e)){let e=n[t(o.matches,i)??-1];if(e)return{rule:o,line:e}}}export{m as a};
