import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function i(r){return r.map((n,e)=>e===0||r[e-1]?.number===n.number-1?o(n):`\u2026
${o(n)}`).join(`
`)}function o({number:r,text:n}){return n===""?`${r}:`:`${r}: ${n}`}export{i as a,o as b};
