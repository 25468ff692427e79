import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-PNLEUL3U.js";import"./chunk-DLWFIYYL.js";import"./chunk-5YQWHWXW.js";import"./chunk-4SB72EPW.js";import"./chunk-XSCBHJO5.js";import"./chunk-BQLZL4I7.js";import"./chunk-4OTMHKU4.js";export{a as send};
