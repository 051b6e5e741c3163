// The least that a gateway can do over HTTP: parse each body, forward it, and answer with JSON. It serves one host.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const child = spawn(process.execPath, [process.argv[2]], { stdio: ['pipe', 'pipe', 'inherit'] });
const waiting = new Map();

createInterface({ input: child.stdout }).on('line', (line) => {
  const reply = JSON.parse(line);
  waiting.get(reply.id).setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  waiting.delete(reply.id);
});

createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const message = await json(request);
  if (message.id === undefined) response.writeHead(202).end();
  else waiting.set(message.id, response);
  child.stdin.write(`${JSON.stringify(message)}\n`);
}).listen(Number(process.argv[3]), '127.0.0.1');
