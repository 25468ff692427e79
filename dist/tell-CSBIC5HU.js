import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-VKOU7EHZ.js";import"./chunk-DU3RMN25.js";import"./chunk-DLWFIYYL.js";import"./chunk-MQPIEXQL.js";import"./chunk-4OTMHKU4.js";export{a as tellSinks};
