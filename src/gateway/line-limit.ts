import { Transform } from 'node:stream';
import type { RequestId } from '@modelcontextprotocol/client';

const NEWLINE = 0x0a;
const EDGE = 200;
const ID = String.raw`"id"\s*:\s*(\d+|"[^"\\]*")`;
const SIMPLE_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"`;
// Both are anchored to the outermost braces, so no "id" inside the message's content can match.
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${SIMPLE_MEMBER}\s*,\s*)*${ID}`);
const ID_AT_END = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${SIMPLE_MEMBER})*\s*\}\s*$`);

/**
 * Passes JSON lines on as they come, but cuts one that grows past the limit, which its reader then skips as malformed.
 * The SDK's own limit would close the connection. `onCut` gets the id of the lost message, so that it fails alone.
 */
export function limitLines(maxBytes: number, onCut: (id: RequestId) => void): Transform {
  let size = 0;
  let head = '';
  let tail = '';
  const take = (stream: Transform, part: Buffer): void => {
    if (size < EDGE) head += part.toString('latin1', 0, EDGE);
    size += part.length;
    tail = (tail + part.toString('latin1', Math.max(part.length - EDGE, 0))).slice(-EDGE);
    if (size <= maxBytes) stream.push(part);
    if (part.at(-1) !== NEWLINE) return;
    if (size > maxBytes) {
      stream.push('\0\n');
      const id = (ID_AT_START.exec(head) ?? ID_AT_END.exec(tail))?.[1];
      if (id) onCut(id.startsWith('"') ? id.slice(1, -1) : Number(id));
    }
    [size, head, tail] = [0, '', ''];
  };
  return new Transform({
    // Above any one read from a pipe, so that the source is not paused and resumed for each.
    highWaterMark: 1024 * 1024,
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        take(this, chunk.subarray(start, end));
        start = end;
      }
      done();
    },
  });
}
