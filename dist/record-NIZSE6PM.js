import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-KY43MMKP.js";import"./chunk-4SB72EPW.js";import"./chunk-XSCBHJO5.js";import"./chunk-B2D6YUBE.js";import"./chunk-4OTMHKU4.js";export{b as readRecord,a as startRecord};
