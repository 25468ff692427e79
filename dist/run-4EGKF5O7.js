import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{p as a}from"./chunk-4FXJC4B2.js";import"./chunk-RLGAP76K.js";import"./chunk-4SB72EPW.js";import"./chunk-BQLZL4I7.js";import"./chunk-4OTMHKU4.js";export{a as renderRunPage};
