// Writes tar and zip archives byte by byte, so that tests can make entries that no tool would.

const toBytes = (value) => Buffer.from(value ?? "");

/**
 * One tar entry: {name, content, type ("0" file, "1" hard link, "2" symbolic link...), link, size
 * (what the header claims)}.
 */
export function tarEntry({ name, content, type = "0", link = "", size }) {
  const data = toBytes(content);
  const header = Buffer.alloc(512);
  toBytes(name).copy(header, 0);
  header.write("0000644\u00000000000\u00000000000\0", 100);
  header.write(
    `${(size ?? data.length).toString(8).padStart(11, "0")}\u000000000000000\0        `,
    124,
  );
  header.write(`${type}${link}`, 156);
  header.write("ustar\u000000", 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, "0")}\0 `, 148);
  return Buffer.concat([header, data, Buffer.alloc(-data.length & 511)]);
}

export const tar = (entries) => Buffer.concat([...entries.map(tarEntry), Buffer.alloc(1024)]);

function crc32(data) {
  let crc = ~0;
  for (const byte of data) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
    }
  }
  return ~crc >>> 0;
}

/** Little-endian numbers, each given as [size in bytes, value]. */
function numbers(...fields) {
  return Buffer.concat(
    fields.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }),
  );
}

/**
 * Stored entries: {name, content, flags (1 encrypted, 0x800 UTF-8), mode (made on Unix), crc, aliases
 * (further names, of the same length, that the directory gives to the same bytes)}. With `method` and
 * `packed`, those bytes stand for the content.
 */
export function zip(entries) {
  const files = [];
  const directory = [];
  let offset = 0;
  for (const entry of entries) {
    const [name, data] = [toBytes(entry.name), toBytes(entry.content)];
    const packed = entry.packed ?? data;
    const shared = Buffer.concat([
      numbers(
        [2, 20],
        [2, entry.flags ?? 0],
        [2, entry.method ?? 0],
        [4, 0x210000],
        [4, entry.crc ?? crc32(data)],
      ),
      numbers([4, packed.length], [4, data.length], [2, name.length], [2, 0]),
    ]);
    files.push(Buffer.concat([toBytes("PK\x03\x04"), shared, name, packed]));
    for (const listed of [name, ...(entry.aliases ?? []).map(toBytes)]) {
      const madeBy = numbers([2, entry.mode ? 0x314 : 20]);
      const place = numbers([6, 0], [2, 0], [2, entry.mode ?? 0], [4, offset]);
      directory.push(Buffer.concat([toBytes("PK\x01\x02"), madeBy, shared, place, listed]));
    }
    offset += files.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const count = [2, directory.length];
  const end = numbers([4, 0], count, count, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...files, listing, toBytes("PK\x05\x06"), end]);
}

/** From {path: content}. */
export const entriesOf = (files) =>
  Object.entries(files).map(([name, content]) => ({ name, content }));
