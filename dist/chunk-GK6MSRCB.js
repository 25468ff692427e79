import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function r(t,o){return new Promise(e=>{let i=setTimeout(e,o,!1),n=()=>{clearTimeout(i),e(!0)};t.then(n,n)})}export{r as a};
