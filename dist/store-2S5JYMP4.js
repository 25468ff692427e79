import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./chunk-DBYTPWPU.js";import"./chunk-B3763XP7.js";import"./chunk-CNPLADE6.js";import"./chunk-7WOBBA7Q.js";import"./chunk-S2O6C3Y3.js";export{a as openStore};
