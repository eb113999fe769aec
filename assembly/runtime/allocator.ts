// The release build's allocator: a list of free blocks for each size, and new blocks from the end of memory. A short
// call makes two dozen small objects, which took a tenth of its time with AssemblyScript's own allocator. Blocks are
// never split or joined; the bindings retire an instance that has grown large.
//
// The checked build keeps AssemblyScript's allocator, whose assertions catch a block that is freed twice.
// Biome cannot parse a decorator on a function, so biome.json leaves this file out.

/** Before each block's content is the address of its list. Content is aligned to 16 bytes. */
const HEADER_BYTES: usize = 4;
const LARGEST_REQUEST: usize = 1 << 30;

/** The first free block of each size. A free block's content starts with the address of the next. */
const LISTS = memory.data(128 << 2);

/** Where the next new block's content starts. */
let top: usize = 0;

// @ts-ignore: decorator
@global export function __alloc(bytes: usize): usize {
  if (bytes > LARGEST_REQUEST) unreachable();
  // Sizes rise by 16 bytes up to 128, and then in four steps for each doubling.
  const last = bytes + HEADER_BYTES - 1;
  const shift = <usize>max(29 - <i32>clz(last), 4);
  const steps = last >> shift;
  const list = LISTS + ((((shift - 4) << 2) + steps) << 2);
  const block = load<usize>(list);
  if (!block) return newBlock((steps + 1) << shift, list);
  store<usize>(list, load<usize>(block));
  return block;
}

// @ts-ignore: decorator
@global export function __free(block: usize): void {
  if (!block) return;
  const list = load<usize>(block - HEADER_BYTES);
  store<usize>(block, load<usize>(list));
  store<usize>(list, block);
}

/** Memory grows by doubling, or by what is needed if that is refused. The core traps if that is refused too. */
function newBlock(size: usize, list: usize): usize {
  const block = top ? top : (__heap_base + HEADER_BYTES + 15) & ~15;
  const end = <u64>block + size;
  const missingPages = <i32>(end >> 16) + 1 - memory.size();
  if (missingPages > 0 && memory.grow(max(missingPages, memory.size())) < 0 && memory.grow(missingPages) < 0) unreachable();
  top = <usize>end;
  store<usize>(block - HEADER_BYTES, list);
  return block;
}
