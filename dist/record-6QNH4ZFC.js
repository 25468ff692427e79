import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a,b}from"./chunk-K65D7ADA.js";import"./chunk-JJTABI5Q.js";import"./chunk-7WOBBA7Q.js";import"./chunk-CYSKDAON.js";import"./chunk-S2O6C3Y3.js";export{b as readRecord,a as startRecord};
