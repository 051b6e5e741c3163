// The least that a gateway can do: parse each line and forward it.
import { spawn } from 'node:child_process';

function forward(from, to) {
  let parts = [];
  from.on('data', (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      to.write(`${JSON.stringify(JSON.parse(Buffer.concat([...parts, chunk.subarray(start, end)])))}\n`);
      [parts, start] = [[], end + 1];
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  });
  from.on('end', () => process.exit());
}

const child = spawn(process.execPath, [process.argv[2]], { stdio: ['pipe', 'pipe', 'inherit'] });
forward(process.stdin, child.stdin);
forward(child.stdout, process.stdout);
