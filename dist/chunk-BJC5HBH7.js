import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{c as o,e as r}from"./chunk-CYSKDAON.js";function t(e){return!!e.isTTY&&!process.env.NO_COLOR&&process.env.TERM!=="dumb"}function i(e){process.stderr.write(`${r(o(e,500))}
`)}export{t as a,i as b};
