import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./chunk-A4JV3K3N.js";import"./chunk-LCV7EWXT.js";import"./chunk-5R75GVRS.js";import"./chunk-MO3HQJVA.js";import"./chunk-JJTABI5Q.js";import"./chunk-7WOBBA7Q.js";import"./chunk-CYSKDAON.js";import"./chunk-S2O6C3Y3.js";export{a as signIn};
