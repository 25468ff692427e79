import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-VVZC6AO7.js";import"./chunk-ONVAVEXC.js";import"./chunk-4SB72EPW.js";import"./chunk-B2D6YUBE.js";import"./chunk-4OTMHKU4.js";export{a as readJunit};
