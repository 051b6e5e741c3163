import { parseUrl } from '../../targets/url.js';
import { isPlainFilter } from './filters.js';
import { withFlags } from './flags.js';
import type { Describer, Scope } from './footprint.js';

/** Web clients. Any flag that picks another route, such as a proxy or a config file, is left off the lists. */

function request(urls: readonly string[], { print }: Scope): boolean {
  // These clients assume http, and curl expands braces and brackets into further URLs.
  const full = urls.map((url) => (url.includes('://') ? url : `http://${url}`));
  for (const url of full) print.urls.add(url);
  return full.length > 0 && full.every((url) => parseUrl(url) !== undefined && !/[{[]/.test(url));
}

const BODY = '-d -F --data --data-raw --data-binary --data-urlencode --json --form';
const HEADERS = '-A -H --user-agent --header';
const CURL = `-ILSfgisv -XTmow= --silent --show-error --fail --location --head --include --compressed --max-time= --retry=
  --connect-timeout= --request= --output= --upload-file= --url= ${`${BODY} ${HEADERS} `.replaceAll(' ', '= ')}`;

const curl = withFlags(CURL, (given, scope) => {
  const methods = given.values('-X --request').map((method) => method.toUpperCase());
  const content = given.values(`${BODY} ${HEADERS}`);
  const uploads = given.values('-T --upload-file');
  // Each option has its own way to name a file, so whatever follows any "@" or "<" counts as one.
  const named = content.flatMap((value) => [...value.matchAll(/[@<]"?([^@<"]+)/g)].map((match) => match[1] as string));
  const files = [...named, ...named.flatMap((name) => name.split(/[;,]/))].filter((name) => name !== '');
  scope.print.sends ||= content.length > 0 || uploads.length > 0 || methods.some((it) => it !== 'GET' && it !== 'HEAD');
  return (
    request([...given.operands, ...given.values('--url')], scope) &&
    scope.read([...files, ...uploads]) &&
    scope.write(given.values('-o --output').filter((file) => file !== '-')) &&
    given.values('-w').every((format) => /^%\{http_code\}(?:\\n)?$/.test(format)) &&
    !uploads.some((file) => /[{[]/.test(file)) &&
    methods.every((method) => ['GET', 'HEAD', 'POST'].includes(method))
  );
});

// Without -O, wget writes to a name that the URL chooses.
const wget = withFlags('-q -OT= --quiet --output-document= --timeout=', (given, scope) => {
  const outputs = given.values('-O --output-document');
  return request(given.operands, scope) && outputs.length > 0 && scope.write(outputs.filter((file) => file !== '-'));
});

const GH_READS = /^(?:issue (?:view|list|status)|pr (?:view|list|status|diff|checks)|run (?:view|list))$/;

/** With only a number, the model chooses nothing that leaves. A URL or another repository makes it a fetch. */
const gh = withFlags(
  '-c -LRqs= --comments --json= --jq= --limit= --state= --repo= --log --log-failed --name-only',
  (given, scope) => {
    const [noun, verb, ...subjects] = given.operands;
    if (!GH_READS.test(`${noun} ${verb}`) || !given.values('-q --jq').every((it) => isPlainFilter(it, scope)))
      return false;
    scope.print.services.add('github');
    const isNumber = (text: string): boolean => /^#?\d+$/.test(text);
    const repositories = given.values('-R --repo');
    const page = [noun === 'pr' ? 'pull' : `${noun}s`, ...subjects.filter(isNumber)].join('/');
    const urls = [
      ...subjects.filter((it) => !isNumber(it)),
      ...repositories.map((it) => `https://github.com/${it}/${page}`),
    ];
    return (
      repositories.every((repository) => /^\w[\w-]*\/[\w.-]+$/.test(repository)) &&
      given.values('-s --state').every((state) => /^(?:open|closed|merged|all)$/.test(state)) &&
      (urls.length === 0 || (urls.every((url) => url.startsWith('https://')) && request(urls, scope)))
    );
  },
);

export const NETWORK: Readonly<Record<string, Describer>> = { curl, wget, gh };
