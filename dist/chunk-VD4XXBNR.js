import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
var d=/\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78M])/g,e=/[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]/g,r=/travis_(?:time|fold):\S+|section_(?:start|end):\d+:\S+/g,c=/^\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]?(?: |$)/,s=/^([^\t]{1,200}\t[^\t]{1,200}\t)\d{4}-\d\d-\d\dT[\d:.]+Z ?/;function x(n){return n.replaceAll("^[[","\x1B[").replace(d,"").replace(e,"").replace(r,"").split(`
`).map(t=>l(t.replace(c,"").replace(s,"$1 "))).join(`
`)}function l(n){let t=n.trimEnd();return t.slice(t.lastIndexOf("\r")+1)}export{x as a};
