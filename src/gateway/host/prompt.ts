import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import type { Card } from '../../guard/card.js';
import { cardText } from '../../guard/card-text.js';
import { cardView } from '../../guard/card-view.js';
import type { Guard } from '../../guard/guard.js';
import { isRecord } from '../../targets/fields.js';

const FRESH = {
  choice: 'fresh',
  label: 'Do not run it, and start a fresh session (only if you are starting a new chat)',
};

/** A card as a form for the host to show. */
export function promptFor(card: Card, offersFresh: boolean): ElicitRequestFormParams {
  const choices = [...cardView(card).choices, ...(offersFresh ? [FRESH] : [])];
  return {
    mode: 'form',
    message: `Sekisho: ${cardText(card)}`,
    requestedSchema: {
      type: 'object',
      properties: {
        choice: {
          type: 'string',
          title: 'Your answer',
          // The form of a titled list that hosts of every revision can show.
          enum: choices.map(({ choice }) => choice),
          enumNames: choices.map(({ label }) => label),
          default: 'once',
        },
        note: { type: 'string', title: 'Note to the agent, if you refuse' },
      },
    },
  };
}

/**
 * Records the host's reply to `promptFor`, and gives whether the person chose a fresh start. Hosts decline and cancel
 * forms that nobody saw, so neither is an answer, and the card stays open.
 */
export async function recordReply(guard: Guard, card: Card, reply: unknown): Promise<boolean> {
  if (!isRecord(reply) || reply.action !== 'accept') return false;
  const { choice: given = 'once', note } = isRecord(reply.content) ? reply.content : {};
  const choice = card.choices.find((each) => each === given);
  const answer = choice && { choice, note: typeof note === 'string' && note ? note : undefined };
  if (answer) await guard.approvals.answer(card.id, answer, { user: card.user, via: 'elicitation' });
  return given === FRESH.choice;
}
