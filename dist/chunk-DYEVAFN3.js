import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
var n="(no answer)",e=class extends Error{},t=class extends e{};export{n as a,e as b,t as c};
