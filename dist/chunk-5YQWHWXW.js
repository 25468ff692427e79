import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function r(n,t){let o=new AbortController;return setTimeout(()=>o.abort(new DOMException("It took too long.","TimeoutError")),n).unref(),t?AbortSignal.any([o.signal,t]):o.signal}export{r as a};
