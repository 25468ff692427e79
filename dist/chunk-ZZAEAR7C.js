import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{k as t}from"./chunk-XSCBHJO5.js";var a={ms:1,s:1e3,m:6e4,h:36e5,d:864e5},o=/^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/,s="Write a duration with its unit, like 30s, 5m, 2h or 1d",e=t(s).regex(o,s).transform(n=>{let[,r,m]=n.match(o)??[];return Math.round(Number(r)*a[m])});export{e as a};
