import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{homedir as e}from"node:os";import{join as t,resolve as s}from"node:path";var n="state.db";function A(o){let r=o.XDG_STATE_HOME||t(o.HOME||e(),".local","state");return s(o.AGENT_REACH_STATE_DIR||t(r,"agent-reach"))}export{n as a,A as b};
