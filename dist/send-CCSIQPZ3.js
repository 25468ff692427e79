import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./chunk-4QZIWWUB.js";import"./chunk-PK6IPXK2.js";import"./chunk-V5M6AQSQ.js";import"./chunk-JJTABI5Q.js";import"./chunk-CYSKDAON.js";import"./chunk-S2O6C3Y3.js";export{a as send};
