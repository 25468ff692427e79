import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var t=["failed","acted","refused","diagnosed","evidence-only","healthy","skipped"];function r(d,e){return d.toSorted((n,o)=>t.indexOf(e(n))-t.indexOf(e(o)))[0]}export{r as a};
