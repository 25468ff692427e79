import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{fileURLToPath as r}from"node:url";function t(o){return r(new URL(`../${o}`,import.meta.url))}var i=".github/agent-reach",n=t("playbooks"),a=t("playbooks/toolsets");export{t as a,i as b,n as c,a as d};
