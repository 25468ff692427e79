import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./chunk-HQJS75A2.js";import"./chunk-TAOYOFVL.js";import"./chunk-7WOBBA7Q.js";import"./chunk-CYSKDAON.js";import"./chunk-S2O6C3Y3.js";export{a as readJunit};
