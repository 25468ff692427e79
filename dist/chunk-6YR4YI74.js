import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function c({site:e,github:n}){return{runId:"dry-run",site:e,isDry:!0,executor:"nobody",capacity:1/0,patienceMs:15e3,revise:async(t,s)=>s(void 0),release:async()=>!0,post:async()=>{},settle:async()=>[],recall:async()=>{},remember:async()=>{},tokensToday:async()=>0,github:n}}export{c as a};
