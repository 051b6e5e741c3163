import { mailTools } from '../mail.mjs';
import type { Call, Driver } from '../world.js';

export const library: Driver = {
  name: 'library',
  async start(world) {
    const session = await world.openSession();
    const call = async (given: Call) => {
      const outcome = await session.run(given, mailTools(world.folder)[given.tool].run);
      return outcome.status === 'refused' ? outcome.message : JSON.stringify(outcome.value ?? 'failed');
    };
    return { call, insist: call, compact: () => session.request('Start again.') };
  },
};
