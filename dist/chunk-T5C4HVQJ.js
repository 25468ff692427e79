import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function t(e){return e===""?[]:e.replace(/\r?\n$/,"").split(/\r?\n/).map((r,n)=>({number:n+1,text:r}))}function i(e,r,n){return{name:e,url:n,read:()=>[t(r)]}}export{t as a,i as b};
