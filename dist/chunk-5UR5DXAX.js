import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
var e=["test","compile","lint","dependency","configuration","infrastructure","timeout","unknown"];export{e as a};
