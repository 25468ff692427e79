import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{p as a}from"./chunk-JY7L7SHC.js";import"./chunk-JD5DHEUQ.js";import"./chunk-V5M6AQSQ.js";import"./chunk-CYSKDAON.js";import"./chunk-S2O6C3Y3.js";export{a as renderRunPage};
