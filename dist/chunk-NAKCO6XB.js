import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var e=["test","compile","lint","dependency","configuration","infrastructure","timeout","unknown"];export{e as a};
