import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-XZRJCXTQ.js";import"./chunk-2X5LRHCZ.js";import"./chunk-HZZAUNVR.js";import"./chunk-ZPAZBKIS.js";import"./chunk-5YQWHWXW.js";import"./chunk-4SB72EPW.js";import"./chunk-XSCBHJO5.js";import"./chunk-B2D6YUBE.js";import"./chunk-4OTMHKU4.js";export{a as signIn};
