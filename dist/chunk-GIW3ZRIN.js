import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var e={done:0,bad:1,usage:2,refused:3,unfinished:4};export{e as a};
