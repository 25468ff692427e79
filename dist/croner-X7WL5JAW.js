import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a,b,c,d,e,f,g}from"./chunk-RRYH2WXW.js";import"./chunk-S2O6C3Y3.js";export{f as Cron,b as CronDate,g as CronIterator,a as CronPattern,c as english,e as scheduledJobs,d as swedish};
