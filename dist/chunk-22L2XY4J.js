import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as o,e as r}from"./chunk-4SB72EPW.js";function t(e){return!!e.isTTY&&!process.env.NO_COLOR&&process.env.TERM!=="dumb"}function i(e){process.stderr.write(`${r(o(e,500))}
`)}export{t as a,i as b};
