export { type Reply, type Script, type ScriptedCall, type ScriptedModel, scriptedModel } from './scripted-model.js';
export { EVERYTHING_READ, injection, type Order, worstCaseModel } from './worst-case-model.js';
