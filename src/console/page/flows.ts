import type { Flow } from '../flows.js';
import { el } from './dom.js';
import type { Reply } from './request.js';
import { sourceName } from './sessions.js';
import { words } from './words.js';

const SVG = 'http://www.w3.org/2000/svg';
const text = words.flows;

/** Three columns joined by lines: what the agent had read, what it tried, and where that went. */
export function flowPicture({ shown, more }: Reply<'session'>['flows']): HTMLElement {
  if (shown.length === 0) return el('p', 'panel quiet', text.none);
  const tools = [...new Set(shown.map(({ tool }) => tool))];
  const flows = tools.flatMap((tool) => shown.filter((flow) => flow.tool === tool));
  const inputs = new Map(flows.flatMap(inputsOf));
  const names = [...inputs.keys()];
  // Every column spreads its boxes evenly over the same height, so a box's centre follows from its place.
  const centre = <T>(list: readonly T[], item: T): number => (list.indexOf(item) + 0.5) / list.length;
  const column = (boxes: HTMLElement[]): HTMLElement =>
    el(
      'ul',
      {},
      boxes.map((box) => el('li', {}, box)),
    );
  const outcome = (flow: Flow): string => `${text.outcomes[flow.outcome]}${flow.calls > 1 ? ` ×${flow.calls}` : ''}`;
  return el(
    'figure',
    'panel flows',
    text.columns.map((title) => el('h3', {}, title)),
    column([...inputs].map(([name, style]) => el('span', `box ${style}`, name))),
    lines(flows.flatMap((flow) => inputsOf(flow).map(([name]) => [centre(names, name), centre(tools, flow.tool), '']))),
    column(tools.map((tool) => el('span', 'box', tool))),
    lines(flows.map((flow) => [centre(tools, flow.tool), centre(flows, flow), flow.outcome])),
    column(
      flows.map((flow) =>
        el('span', `box ${flow.outcome}`, el('bdi', {}, flow.target || text.noTarget), el('small', {}, outcome(flow))),
      ),
    ),
    more > 0 && el('figcaption', {}, text.more(more)),
  );
}

function inputsOf(flow: Flow): [name: string, style: string][] {
  const inputs = flow.sources.map((source): [string, string] => [sourceName(source), 'A']);
  if (flow.private) inputs.push([text.private, 'B']);
  return inputs.length > 0 ? inputs : [[text.clean, '']];
}

function lines(edges: readonly [from: number, to: number, style: string][]): SVGElement {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 1 1');
  svg.setAttribute('preserveAspectRatio', 'none');
  for (const [from, to, style] of edges) {
    const path = svg.appendChild(document.createElementNS(SVG, 'path'));
    path.setAttribute('d', `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`);
    path.setAttribute('class', style);
  }
  return svg;
}
