import { REDACTED } from "./values.ts";

/** What issuers put before the random part of a credential, so that it can be recognised. */
const PREFIXES = String.raw`
  gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)- GR1348941 glsa_ glc_ eyJrIjoi xapp-\d- shp(?:at|ss|ca|pa)_
  do[opr]_v1_ lin_api_ ntn_ AGE-SECRET-KEY-1 ops_eyJ p8e- AKCp cmVmd ABSK bedrock-api-key- CLOJARS_ dp\.(?:pt|st|sa|ct)\.
  duffel_(?:test|live)_ shippo_(?:test|live)_ dt0c01\. EZ[AT]K EAA[AMC] FLWSECK fo1_ fm1[ar]_ fm2_ fio-u- HRKU-
  sha256~ pplx- pscale_(?:tkn|oauth|pw)_ PMAK- pnu_ rdme_ rubygems_ tk-us- xkeysib- sntry[su]_ sgp_ sq0(?:atp|csp)-
  s-s4t2(?:ud|af)- hv[sbr]\. whsec_ GOCSPX- ya29\. tskey- gsk_ xai- sbp_ nfp_ bkua_ CCIPAT_ ATATT NRAK- sq[apu]_ ZXlK
`;

/** Credentials that their issuers made recognisable. */
const AT_WORD_START = [
  // A digit or a capital tells it from a name that starts the same way.
  String.raw`(?:${PREFIXES.trim().split(/\s+/).join("|")})(?=[a-z_+/=.-]{0,40}[A-Z\d])[\w+/=.-]{19,}[\w+/=-]`,
  ...[
    /sk-[\w-]{20,}/,
    /(?:hf|api_org)_[A-Za-z\d]{30,}/,
    /SG\.[\w-]{22}\.[\w-]{43}/,
    /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]*/,
    /(?:dapi|pul-|SK)[\da-fA-F]{32,}/,
    /A(?:BIA|CCA|3T[A-Z\d])[A-Z2-7]{16}\b/,
    /s\.(?=[A-Za-z]{0,20}\d[A-Za-z])[A-Za-z\d]{24}\b/,
    /(?:LTAI|ico-|API-|sm_[aps]at_)[A-Za-z\d]{16,}/,
    /A3-[A-Z\d]{6}-[A-Z\d-]{29,}/,
    /pat[A-Za-z\d]{14}\.[\da-f]{64}/,
    /[ps]at\.[\w-]{22}\.\w{24}\.\w{20}/,
    /v1\.0-[\da-f]{24}-[\da-f]{100,}/,
    // The hash of a password, as in /etc/shadow and htpasswd.
    /(?<=\$)(?:2[aby]|[156y]|apr1|argon2id?)\$[\w./$=,+]{28,}/,
  ].map(({ source }) => source),
];
const ANYWHERE = [
  // Inside a word, as in `highs_and_lows`, it is a token only if it has the random look of one.
  /gh[pousr]_(?:(?<![a-z]gh._)|(?=[A-Za-z\d]{20}))[\w.-]{19,}[\w-]/,
  /github_pat_\w{20,}/,
  /glpat-[\w.-]{20,}/,
  /[sr]k_(?:live|test|prod)_\w{10,}/,
  /xox[abeoprs]-[\w-]{10,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /npm_[A-Za-z\d]{36}/,
  /pypi-AgE[\w-]{20,}/,
  /dckr_pat_[\w-]{20,}/,
  // A private key in base64, as in a kubeconfig: the start of its PEM heading, in each of its kinds.
  /LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[\w+/=]+/,
].map(({ source }) => source);

const TOKEN = new RegExp(ANYWHERE.join("|"), "g");
/** Most words are short. Ruling them out first, with the class spelt out, is several times faster in V8. */
const LONG_WORD = String.raw`[\w+/=.~$-]`.repeat(20);
const WORD_TOKEN = new RegExp(String.raw`\b(?=${LONG_WORD})(?:${AT_WORD_START.join("|")})`, "g");

/** These have their mark in the middle: Azure's client secrets, and the tokens of Terraform, Telegram and MaxMind. */
const MARKED = [
  { mark: "Q~", pattern: /[\w~.]{3}\dQ~[\w~.-]{31,}/g },
  { mark: ".atlasv1.", pattern: /\w{14}\.atlasv1\.[\w=-]{60,}/g },
  { mark: "_mmk", pattern: /\w{6}_\w{29}_mmk/g },
  { mark: ":AA", pattern: /\d{6,12}:AA[\w-]{30,}/g },
];

export function hideTokens(text: string): string {
  return MARKED.reduce(
    (rest, { mark, pattern }) => (rest.includes(mark) ? rest.replace(pattern, REDACTED) : rest),
    text.replace(WORD_TOKEN, REDACTED).replace(TOKEN, REDACTED),
  );
}
