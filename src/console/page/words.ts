import { el } from './dom.js';
import { en } from './words-en.js';
import { ja } from './words-ja.js';

export const language = (localStorage.getItem('language') ?? navigator.language).startsWith('ja') ? 'ja' : 'en';
export const words = { en, ja }[language];

export function switchLanguage(): void {
  localStorage.setItem('language', language === 'en' ? 'ja' : 'en');
  location.reload();
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

function inUnits(ms: number): [value: number, unit: (typeof UNITS)[number][0]] {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(ms) >= size) ?? UNITS[3];
  return [ms / size, unit];
}

/** "in 5 minutes", or for a negative span "5 minutes ago". */
export function relative(ms: number): string {
  const [value, unit] = inUnits(ms);
  return new Intl.RelativeTimeFormat(language).format(Math.trunc(value), unit);
}

export function duration(ms: number): string {
  const [value, unit] = inUnits(ms);
  return value.toLocaleString(language, { style: 'unit', unit, maximumFractionDigits: 1 });
}

/** The time of day, with the date unless it is today. */
export function time(at: number): HTMLElement {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? undefined : 'medium';
  const text = date.toLocaleString(language, { dateStyle: day, timeStyle: 'medium', hourCycle: 'h23' });
  return el('time', { datetime: date.toISOString() }, text);
}
