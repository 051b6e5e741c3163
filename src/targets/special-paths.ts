import { foldPath } from './path.js';

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** A file or folder of this name, at any depth, decides what agents, hooks, CI or a shell will run. */
const GUARDED = words(`
  .git .gitconfig .gitmodules .githooks .husky .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml
  .github .gitlab-ci.yml .circleci .buildkite .ci .travis.yml .drone.yml .woodpecker.yml jenkinsfile
  azure-pipelines.yml bitbucket-pipelines.yml
  .claude .claude.json claude.md claude.local.md claude_desktop_config.json .mcp.json mcp.json mcp_config.json
  .codex .agents agents.md agents.override.md .gemini gemini.md .cursor .cursorrules .windsurf .windsurfrules
  .clinerules .continue .kiro .vscode .idea .devcontainer sekisho.yaml sekisho.yml
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshrc .zshenv .zprofile .zlogin .cshrc
  .envrc .npmrc .yarnrc .yarnrc.yml .ssh config.fish profile.ps1 microsoft.powershell_profile.ps1
  launchagents launchdaemons crontab node_modules
`);
const GUARDED_FOLDERS = /\/\.config(?:$|\/(?:fish|git|autostart|systemd|code)(?:\/|$))|^(?:\/private)?\/etc(?:\/|$)/;

const CREDENTIALS = words(`
  .ssh .aws .azure .gnupg .kube .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .vault-token .envrc .dev.vars
  .claude.json .credentials.json credentials.json credentials.toml oauth_creds.json .password-store keychains
  id_rsa id_dsa id_ecdsa id_ed25519
`);
const CREDENTIAL_FILES = [
  new RegExp(`(?:^|/)(?:${[...CREDENTIALS].join('|').replaceAll('.', '\\.')})(?:/|$)`, 'm'),
  /\/\.env(?:\.(?!example$|sample$|template$)[^/\n]+)?$/m,
  /\.(?:pem|key|p12|pfx|jks|keystore|kdbx|tfstate)$/m,
  /\/(?:\.docker\/config\.json|\.codex\/auth\.json|\.config\/(?:gh|gcloud)(?:\/.*)?)$/m,
  /^\/(?:etc\/shadow|proc\/.*\/environ)$/m,
];

/** Agent config, hooks, CI files, `.git` and shell profiles, which `trust.targets` never covers. */
export function isGuardedPath(path: string): boolean {
  // Claude Code keeps whole checkouts of the project in its own folder.
  const plain = plainForm(path).replace(/\/\.claude\/worktrees\/[^/]+(?=\/)/, '');
  return plain.split('/').some((name) => GUARDED.has(name)) || GUARDED_FOLDERS.test(plain);
}

/**
 * A file that holds keys or tokens by convention. Reading it is secret whatever the contract says. Given many paths,
 * one to a line, it tells whether any is such a file, far sooner than one by one.
 */
export function isCredentialPath(path: string): boolean {
  const plain = plainForm(path);
  return CREDENTIAL_FILES.some((file) => file.test(plain));
}

// Windows ignores a stream name and trailing dots and spaces.
function plainForm(path: string): string {
  return foldPath(path)
    .replaceAll('\\', '/')
    .replace(/:[^/\n]*/g, '')
    .replace(/(?<![. ])[. ]+(?=\/|$)/gm, '');
}
