import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./chunk-QPCHWS3G.js";import"./chunk-2ZUHYPVJ.js";import"./chunk-PK6IPXK2.js";import"./chunk-YYALD24A.js";import"./chunk-S2O6C3Y3.js";export{a as tellSinks};
