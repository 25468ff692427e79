import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{constants as t}from"node:os";function s(){let r=new AbortController;for(let o of["SIGINT","SIGTERM","SIGHUP"])process.once(o,()=>r.abort(new n(128+t.signals[o])));return r.signal}var n=class extends Error{exitCode;constructor(o){super("Interrupted."),this.exitCode=o}};export{s as a,n as b};
