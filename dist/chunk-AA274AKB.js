import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{e as t}from"./chunk-WL47FLKA.js";function m(r,n){let i=n.map(({text:o})=>o);for(let o of r.flatMap(({known:e})=>e)){let e=n[t(o.matches,i)??-1];if(e)return{rule:o,line:e}}}export{m as a};
