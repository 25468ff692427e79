import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-B53TSOVL.js";import"./chunk-FQYWBDQN.js";import"./chunk-4SB72EPW.js";import"./chunk-B2D6YUBE.js";import"./chunk-4OTMHKU4.js";export{a as readJunit};
