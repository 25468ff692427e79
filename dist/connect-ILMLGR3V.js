import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-NF7ABQE7.js";import"./chunk-FRYT234B.js";import"./chunk-B2D6YUBE.js";import"./chunk-4OTMHKU4.js";export{a as connect,b as missingDriver};
