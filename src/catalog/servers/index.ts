import type { CatalogEntry } from '../entry.js';
import { filesystem } from './filesystem.js';

export const CATALOG: readonly CatalogEntry[] = [filesystem];
