import { account, fakeSha, repositoryOf, withHidden } from "./state.ts";

// What people and the API do to issues and pull requests. A thread is given as its record or its number.

export function threadOf(state, thread) {
  return state.issues.find(({ number }) => number === (thread.number ?? thread));
}

export function addIssue(state, { title = "An issue", body = null, user = "maintainer", labels = [], ...fields } = {}) {
  const number = fields.number ?? Math.max(0, ...state.issues.map((issue) => issue.number)) + 1;
  const issue = {
    ...newPost(state, user, body),
    number,
    title,
    state: "open",
    state_reason: null,
    closed_at: null,
    locked: false,
    labels: [],
    comments: 0,
    html_url: `${state.web}/${fields.pull_request ? "pull" : "issues"}/${number}`,
    ...fields,
  };
  state.issues.push(issue);
  for (const name of labels) label(state, issue, name, { by: user });
  return issue;
}

/** `fork` is the owner of the fork that it comes from. Without `files`, they are read from the git repository. */
export function addPull(state, { branch = "feature", base = state.defaultBranch, fork, sha, files, ...rest } = {}) {
  const { draft = false, merged = false, ...fields } = rest;
  const issue = addIssue(state, { title: "A change", user: fork ?? "maintainer", pull_request: {}, ...fields });
  issue.pull_request = { url: `${state.url}/repos/${state.repository}/pulls/${issue.number}` };
  const end = (owner, ref, sha) => ({ label: `${owner}:${ref}`, ref, sha, repo: repositoryOf(state, owner) });
  // One record serves as both, so that a label or a change of state shows on either route.
  const pull = Object.assign(issue, {
    draft,
    merged,
    head: end(fork ?? state.owner, branch, sha ?? (fork ? fakeSha(`${fork}:${branch}`) : state.headOf(branch))),
    base: end(state.owner, base, state.headOf(base)),
  });
  state.pulls.push(withHidden(pull, { files, reviews: [], lineComments: [] }));
  if (state.git.resolve(pull.head.sha)) state.git.run(["update-ref", `refs/pull/${pull.number}/head`, pull.head.sha]);
  return pull;
}

export function addComment(state, thread, body, { user = "maintainer", ...fields } = {}) {
  const issue = threadOf(state, thread);
  const post = newPost(state, user, body);
  const comment = {
    ...post,
    html_url: `${issue.html_url}#issuecomment-${post.id}`,
    issue_url: `${state.url}/repos/${state.repository}/issues/${issue.number}`,
    ...fields,
  };
  state.comments.push(withHidden(comment, { thread: issue.number }));
  Object.assign(issue, { comments: issue.comments + 1, updated_at: post.created_at });
  return comment;
}

/** With a `path` it is a comment on a line, and otherwise a review's own text. */
export function addReview(state, pull, body, { user = "maintainer", ...fields } = {}) {
  const post = { ...newPost(state, user, body), ...fields };
  if (fields.path) pull.lineComments.push(post);
  else pull.reviews.push({ state: "COMMENTED", submitted_at: post.created_at, ...post });
}

export function defineLabel(state, { name, color = "ededed", description = null }) {
  if (!findLabel(state.labels, name)) state.labels.push({ id: state.nextId(), name, color, description });
  return findLabel(state.labels, name);
}

export function findLabel(labels, name) {
  return labels.find((label) => label.name.toLowerCase() === name.toLowerCase());
}

/** Gives the issue event, or undefined when the label was there already. */
export function label(state, thread, name, { by = "maintainer" } = {}) {
  const issue = threadOf(state, thread);
  if (findLabel(issue.labels, name)) return undefined;
  issue.labels.push(defineLabel(state, { name }));
  return addEvent(state, issue, "labeled", by, { label: { name, color: "ededed" } });
}

export function unlabel(state, thread, name, { by = "maintainer" } = {}) {
  const issue = threadOf(state, thread);
  const present = findLabel(issue.labels, name);
  if (!present) return undefined;
  issue.labels = issue.labels.filter((label) => label !== present);
  return addEvent(state, issue, "unlabeled", by, { label: { name: present.name, color: present.color } });
}

export function setState(state, thread, to, { by = "maintainer", reason } = {}) {
  const issue = threadOf(state, thread);
  const isClosing = to === "closed";
  if (issue.state === to) return;
  const { created_at } = addEvent(state, issue, isClosing ? "closed" : "reopened", by);
  Object.assign(issue, {
    state: to,
    state_reason: isClosing ? (reason ?? "completed") : "reopened",
    closed_at: isClosing ? created_at : null,
    closed_by: isClosing ? account(by) : null,
  });
}

function addEvent(state, issue, event, by, fields = {}) {
  const record = { id: state.nextId(), event, actor: account(by), commit_id: null, created_at: state.now(), ...fields };
  state.issueEvents.push(withHidden(record, { thread: issue.number }));
  issue.updated_at = record.created_at;
  return record;
}

function newPost(state, user, body) {
  const now = state.now();
  const author_association = state.collaborators[user] ? "COLLABORATOR" : "NONE";
  return { id: state.nextId(), user: account(user), author_association, body, created_at: now, updated_at: now };
}
