import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as u}from"./chunk-T5C4HVQJ.js";function a({source:o,lines:s}){let n=[];for(let{number:e,text:r}of s){let t=n.at(-1);t?.endLine===e-1?Object.assign(t,{endLine:e,text:`${t.text}
${r}`}):n.push({source:o.name,line:e,endLine:e,text:r,url:o.url})}return n}function c({source:o,url:s,line:n,text:e}){let r=u(e).map(t=>({number:n+t.number-1,text:t.text}));return{source:{name:o,url:s,read:()=>[r]},lines:r}}export{a,c as b};
