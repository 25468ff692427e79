import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b,c,d,e,f,g}from"./chunk-HXX7L77F.js";import"./chunk-4OTMHKU4.js";export{f as Cron,b as CronDate,g as CronIterator,a as CronPattern,c as english,e as scheduledJobs,d as swedish};
