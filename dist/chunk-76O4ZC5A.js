import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var s="(no answer)",e=class extends Error{},t=class extends e{};export{s as a,e as b,t as c};
