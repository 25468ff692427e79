import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{f as i}from"./chunk-VBLZZRJ5.js";function a(o){return{async list(e){let t=await i(o,e);return t?.kind==="folder"?t.entries.filter(({type:n})=>n!=="dir").map(({name:n})=>n):[]},async read(e){let t=await i(o,e);return t?.kind==="file"?t.text:void 0}}}export{a};
