import{A as e,E as t,F as n,M as r,O as i,P as a,R as o,z as s}from"./common-1-CYdvYq9H.js";import{It as c,jt as l,kt as u}from"./common-3-mbejbG0s.js";import{t as d}from"./libesm-Ck0L5d4w.js";import{n as f,t as p}from"./credentials-DXjHNAvY.js";import{T as m,a as h,b as g,c as _,d as v,f as ee,g as y,h as b,i as x,l as S,m as C,o as w,p as T,r as E,s as D,t as O,u as k}from"./repository-root-BrG0cYA3.js";import{f as A,h as te,m as j}from"./catalog-DCXqxanO.js";const M=`route:
  receiver: agent-reach
  group_by: [alertname]
  routes:
    - { receiver: agent-reach, matchers: [alertname=Watchdog], group_interval: 1m, repeat_interval: 1m }
receivers:
  - name: agent-reach
    webhook_configs:
      - url: http://127.0.0.1:8080/alerts/alertmanager
        send_resolved: true
        http_config:
          authorization: { credentials_file: /etc/alertmanager/agent-reach-token }`;var N=c(),P=o(),F=s();const I=`checksum.txt`,L=import.meta.filename.endsWith(`.ts`)?l(`dist`):(0,F.join)(import.meta.dirname,`..`);function R(){let e=e=>(0,P.readFileSync)(l(e),`utf8`),{name:t,version:n,license:r,type:i,imports:a}=JSON.parse(e(`package.json`)),o=new Map([[`action.yml`,e(`action.yml`)],[`LICENSE`,e(`LICENSE`)],[`package.json`,`${JSON.stringify({name:t,version:n,license:r,private:!0,type:i,imports:a},null,2)}
`],[`.gitignore`,`!*
`],[`.gitattributes`,`* -text linguist-generated
`]]);for(let[e,t]of B(l(`playbooks`)))o.set(`playbooks/${e}`,t);for(let[e,t]of B(L))/^cli[./]/.test(e)||o.set(`dist/${e}`,t);return o.set(I,V(o))}function z(e,t){let n=(0,P.lstatSync)(e,{throwIfNoEntry:!1});if(!n)return`absent`;if(!n.isDirectory()||!(0,P.existsSync)((0,F.join)(e,I)))return`edited`;let r=B(e),i=r.get(I);return r.delete(I),i===V(r)?i===t.get(I)?`current`:`outdated`:`edited`}function B(e){let t=(0,P.readdirSync)(e,{recursive:!0,encoding:`utf8`}).filter(t=>(0,P.lstatSync)((0,F.join)(e,t)).isFile()&&!t.endsWith(`.DS_Store`));return new Map(t.map(t=>[t.replaceAll(F.sep,`/`),(0,P.readFileSync)((0,F.join)(e,t),`utf8`)]))}function V(e){return`${S(JSON.stringify([...e].sort(([e],[t])=>e<t?-1:1)))}
`}var H=te();async function U(e){let{recipes:t,leftToCi:n}=await y(e);return{text:function(e){let t=Object.keys(e).length>0,n={version:1,description:`How this repository's checks are run and mended`},r=new H.Document(t?{...n,fix:e}:n,{aliasDuplicateObjects:!1});return(0,H.visit)(r,{Seq(e,t){t.flow=t.items.every(e=>(0,H.isScalar)(e)&&!String(e.value).includes(`
`))}}),`# Agent-Reach reads this file from the default branch. Check it with \`agent-reach validate\`.
#
# A recipe under \`fix:\` is one job's own steps, with which a patch is proven in a sandbox. For a job with none, your
# CI judges the patch. \`agent-reach doctor\` says which is which, and when a job has changed. A patch may change only
# \`paths\`, and never the check itself; add \`dependencies: true\` to let it change versions too.
${r.toString({lineWidth:0,flowCollectionPadding:!1})}${t?``:`# fix:
#   test:
#     setup: [{ run: make deps }]
#     verify: [{ run: make test }]
#     paths: ["src/**"]
`}`}(t),recipes:Object.keys(t),untranslated:n}}const W=`${u}/alerts.yml`,G=`${u}/ops.yml`,K=`${u}/project.yml`,q=`${u}/ci-failure.yml`;async function*J(e){let t=O(e.cwd),n=A(t),{change:r,text:i,usesCopy:a}=await Z(n,e),o=await re(t),s=e.status?await ie(n):[],c=a?R():void 0,l=e.labels?await oe(e):void 0,u=l?await g(l):[];for(let n of[r,o,...s])n.kind!==`file`&&n.kind!==`upgrade`||e.dryRun||await Q(t,n,{replace:n.kind===`upgrade`}),yield n;c&&(yield await ae(t,c,e));for(let t of u)l&&!e.dryRun&&await m(l,t),yield{kind:`label`,name:t.name};for(let t of Y(i,e))yield{kind:`warning`,text:t}}function*Y(e,{level:t,status:n}){n&&!e.includes(`statuses: write`)&&(yield"The workflow has edits of yours. Give its job `statuses: write`, and let it start for every run that passes."),v(e,t)!==k(e)&&(yield`--${t} was not applied. Move the workflow away, run init again, and carry your edits over to the new one.`),e.includes(`uses: agent-reach/agent-reach@v1`)&&(yield`${_} is not ours, and whoever holds that name would get your token. Run init --copy, and see that the workflow uses ${w}.`)}async function*X(e,{cwd:t,dryRun:n}){let r=O(t),i=await A(r).read(e.path);i===void 0&&!n&&await Q(r,e),yield i===void 0?{kind:`file`,...e}:{kind:`kept`,path:e.path,isEdited:i!==e.text}}async function Z(e,t){if(t.action!==void 0&&!h.test(t.action))throw new a(`"${t.action}" does not name an Action. Write it like owner/name@commit.`);let n=(await E(e)).find(({text:e})=>e.includes(`workflow_run`))?.path??`.github/workflows/agent-reach.yml`,r=await e.read(n),i=r===void 0?void 0:ee(r);if(r!==void 0&&!i){let e=t.copy||r.includes(`./.github/actions/agent-reach`);return{change:{kind:`kept`,path:n,isEdited:!0},text:r,usesCopy:e}}let o=v(r??``,t.level),s=await ne(t,i?.action),c=await x(e,{comments:o!==`triage`}),l=T({level:o,action:s,failuresOnly:t.failuresOnly??i?.failuresOnly,...c,hasStatus:t.status||c.hasStatus}),u=s===w,f=r?.replaceAll(`\r
`,`
`);return f===void 0?{change:{kind:`file`,path:n,text:l},text:l,usesCopy:u}:f===l?{change:{kind:`kept`,path:n},text:l,usesCopy:u}:{change:{kind:`upgrade`,path:n,text:l,diff:d(n,f,l).replace(/^.*?(?=^@@)/ms,``)},text:l,usesCopy:u}}async function ne({action:e,copy:t,env:n},r){if(e!==void 0)return e;if(t)return w;let i=await C({cwd:l(`.`),env:n}),a=r?.replace(/@[\da-f]{40}$/,``)===i?.split(`@`)[0];return r&&r!==`agent-reach/agent-reach@v1`&&!a?r:i??`./.github/actions/agent-reach`}async function re(e){let t=(await j(A(e),u)).find(e=>e!==G);return t?{kind:`kept`,path:t}:{kind:`file`,path:K,...await U(e)}}async function ie(e){if((await x(e,{comments:!1})).hasStatus)return[];let t=(await j(e,u)).find(e=>/\/ci-failure\.ya?ml$/.test(e));return t?[{kind:`warning`,text:`${t} is yours, so add \`status: true\` under its \`on.workflow_failure\`.`}]:[{kind:`file`,path:q,text:`# Sets the commit status agent-reach/WORKFLOW, which a branch can require in place of that workflow's jobs.
version: 1
extends: ci-failure
on:
  workflow_failure: { workflows: ["**"], status: true }
  comment: true
`}]}async function ae(e,t,{dryRun:n}){let r=z((0,F.join)(e,D),t);if(r===`current`||r===`edited`)return{kind:`kept`,path:D,isEdited:r===`edited`};if(!n){await(0,N.rm)((0,F.join)(e,D),{recursive:!0,force:!0});for(let[n,r]of t)await Q(e,{path:`${D}/${n}`,text:r})}return{kind:`copy`,path:D,files:t.size,isUpgrade:r===`outdated`}}async function oe({cwd:e,env:t,repo:n}){if(!p(t))throw new a("--labels needs GITHUB_TOKEN. Set it, for example with `export GITHUB_TOKEN=$(gh auth token)`.");let r=n??await b({cwd:e,env:t});if(!r)throw new a(`This checkout has no origin on GitHub. Give --repo owner/name.`);return f(t,r,{prefer:`token`})}async function Q(e,{path:t,text:r},{replace:i=!1}={}){try{await(0,N.mkdir)((0,F.dirname)((0,F.join)(e,t)),{recursive:!0}),await(0,N.writeFile)((0,F.join)(e,t),r,{flag:i?`w`:`wx`})}catch(e){throw Error(`${t} cannot be written (${n(e)}). Check who owns the folder, and what is in the way.`)}}function $(e){let t=new Set,n=[...new Set(e.map(se))];return`description: Whether our sites answer
# Others to extend: linux-host, postgres-server, kubernetes-workloads and tls-certificate.
extends: http-endpoint
targets:
${n.map(e=>{let{host:r,pathname:i}=new URL(e),a=(n.some(t=>t!==e&&new URL(t).host===r)?r+i:r).replace(/^\W+|[^\w.:/-]|\/$/g,``).slice(0,90),o=t.has(a)?`${a}-${t.size+1}`:a;return t.add(o),`  - { name: ${JSON.stringify(o)}, url: ${JSON.stringify(e)} }`}).join(`
`)||'  - { name: site, url: "${{ env.PATROL_URL }}" }'}
checks:
  status: { severity: critical }
notify:
  - slack: { url: "\${{ env.SLACK_WEBHOOK_URL }}" }
  # - pagerduty: { key: "\${{ env.PAGERDUTY_KEY }}", when: { severity: critical } }
`}function se(t){let n=r(t);if(n&&!n.includes("${{"))return n;let i=e(t.replace(/^([^/]*)\/\/.*@/,`$1//`),80);throw new a(`--ops cannot watch "${i}". Give an address like https://shop.example.com, with no password.`)}async function ce({agent:e,fix:n,ops:r,alerts:a,json:o,...s}){let c=n?`fix`:e?`agent`:`triage`,l=[],u=e=>process.stdout.write(`${e}
`),d={...s,level:c,cwd:process.cwd(),env:process.env},f=a?{path:W,text:`description: Explains each alert that no other playbook takes
extends: alerts
notify:
  - slack: { url: "\${{ env.SLACK_WEBHOOK_URL }}" }
  # - pagerduty: { key: "\${{ env.PAGERDUTY_KEY }}", when: { severity: critical } }
# Hosts to look at over ssh, each when an alert names it:
# targets:
#   - { name: db1, ssh: reach@db1.internal }
`}:r&&{path:G,text:$(r===!0?[]:r)};for await(let e of f?X(f,d):J(d)){l.push(e);let t=e.kind===`file`&&e.untranslated||[],n=[le(e,s),...t.map(e=>`  Left to your CI: ${e}`)];o||u(i(n.join(`
`)))}let p=a?M:void 0;o?u(t({version:1,dryRun:!!s.dryRun,changes:l,receiver:p},2)):a?u([``,`Next:`,...[`Set SLACK_WEBHOOK_URL, and whichever you have of PROMETHEUS_URL, KUBECONFIG and PGHOST.`,`Start the server: agent-reach serve ${W}`,`It says where its token is. Copy that to /etc/alertmanager/agent-reach-token, for Alertmanager's account alone.`,`Put this in alertmanager.yml, and reload Alertmanager. To keep your routes, add only its webhook to their receivers.`].map((e,t)=>`  ${t+1}. ${e}`),``,M].join(`
`)):!s.dryRun&&l.some(({kind:e})=>e===`file`||e===`upgrade`||e===`copy`)&&u(r?function(e){return[``,`Next:`,...[`Set SLACK_WEBHOOK_URL${e===!0?`, and PATROL_URL or the playbook's targets`:``}.`,`Check the set-up: agent-reach doctor --send-test`,`Try it once: agent-reach patrol ${G} --dry-run`,`Keep watching: agent-reach serve ${G}`].map((e,t)=>`  ${t+1}. ${e}`)].join(`
`)}(r):ue({agent:e,fix:n,...s},l))}function le(e,{dryRun:t}){if(e.kind===`warning`)return`Warning: ${e.text}`;if(e.kind===`label`)return`${t?`Would create`:`Created`} the label ${e.name}`;if(e.kind===`kept`){let t=e.isEdited?`has edits of yours. Move it away to get a new one`:`needs no change`;return`Kept ${e.path}, which ${t}.`}if(e.kind===`upgrade`)return`${t?`Would upgrade`:`Upgraded`} ${e.path}:

${e.diff}`;if(e.kind===`copy`){let n=e.isUpgrade?`this release of the Action over`:`the Action to`;return`${t?`Would copy`:`Copied`} ${n} ${e.path} (${e.files} files)`}if(t)return`Would write ${e.path}:

${e.text}`;if(!e.recipes)return`Wrote ${e.path}`;let n=e.recipes.join(`, `)||`none, so your CI judges each fix`;return`Wrote ${e.path} (fix recipes: ${n})`}function ue({agent:e,fix:t,labels:n,failuresOnly:r,status:i},[a]){let o=[`Commit these files to the default branch. The next failed run gets a report.`,`For explanations, add the secret OPENAI_API_KEY: gh secret set OPENAI_API_KEY`,(e||t)&&!n&&`Create the labels: agent-reach init --labels`,t&&`Under Settings, Actions, General, switch on "Allow GitHub Actions to create and approve pull requests".`,i&&`After a run has ended, require agent-reach/WORKFLOW in the branch's rules, in place of that workflow's jobs.`,`Check the set-up: agent-reach doctor`].filter(Boolean),s=r?`With failures only, a run that passes closes no issue and turns no comment green.`:`Each finished run starts a job, which a private repository pays for. --failures-only starts fewer.`;return[...a?.kind===`file`||r?[``,s]:[],``,`Next:`,...o.map((e,t)=>`  ${t+1}. ${e}`)].join(`
`)}export{ce as printInit};