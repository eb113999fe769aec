// Seeded prose and source code. The same seed always gives the same text, so runs on different days compare.

/** Returns a function that picks one item of a list. */
export function picker(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return (items) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return items[(state >>> 0) % items.length];
  };
}

function fill(length, piece) {
  let text = "";
  while (text.length < length) text += piece();
  return text.slice(0, length).trimEnd();
}

const words = (list) => list.split(", ");
const SUBJECTS = words(
  "The cache, Each worker, A second request, The scheduler, Your configuration, This approach, The old index, Every retry, The migration, An idle connection, The load balancer, That query",
);
const VERBS = words(
  "keeps, discards, rebuilds, depends on, never touches, waits for, slows down, is compared with, replaces, quietly ignores, should validate, doesn't need",
);
const OBJECTS = words(
  'the oldest entry, about 250 rows, `maxRetries`, the "pending" queue, **both replicas**, any value where n < 10, its own copy of the schema, a timeout of 1.5 seconds, the list [a; b], `Map<string>`, the response headers, whatever arrived first, the customer\'s invoice, an unexpected dependency',
);
const CLAUSES = words(
  "because nothing else holds a reference to it, unless the deadline has passed, so the result stays the same, which is usually what you want, although that costs some memory, when traffic is low (mostly at night), and then reports what changed",
);
const SENTENCE_ENDS = [". ", ". ", ". ", ". ", "? ", ".\n\n", ":\n- "];

export function prose(length, seed) {
  const pick = picker(seed);
  const clause = () => pick(["", `, ${pick(CLAUSES)}`]);
  return fill(length, () => `${pick(SUBJECTS)} ${pick(VERBS)} ${pick(OBJECTS)}${clause()}${pick(SENTENCE_ENDS)}`);
}

const CHINESE = [
  "这个缓存, 每个工作进程, 第二次请求, 调度器, 你的配置, 旧的索引, 数据库迁移, 空闲的连接",
  "会保留, 将丢弃, 需要重建, 依赖于, 从不修改, 正在等待, 应当先检查, 可以替换",
  "最早的记录, 大约 250 行数据, “待处理”队列, 两个副本, 响应的头部, 用户的订单, `maxRetries` 参数",
  "，因为没有别处引用它, ，除非已经超时, ，所以结果保持不变, ，不过会多占一些内存, （通常在夜间）",
  "。, 。, 。, ？, ；, 。\n\n, 。✅",
].map(words);

export function chinese(length, seed) {
  const pick = picker(seed);
  return fill(length, () => CHINESE.map(pick).join(""));
}

const NOUNS = words("entry, request, user, order, token, session, record, limit, queue, report, path, result");
const ACTIONS = words("load, merge, render, check, update, find, format, collect");

/** JavaScript, with the quotes, backslashes, angle brackets and line breaks that a parser must stop for. */
export function sourceCode(length, seed) {
  const pick = picker(seed);
  const noun = () => pick(NOUNS);
  const name = () => pick(ACTIONS) + noun().replace(/^./, (first) => first.toUpperCase());
  const number = () => pick([0, 1, 2, 16, 100, 404, 1024, 0.75]);
  const statements = [
    () => `  const ${noun()} = await ${name()}(${noun()}, { ${noun()}: ${number()}, strict: true });`,
    () => `  if (${noun()}.length < ${number()}) throw new Error("The ${noun()} has no ${noun()}.");`,
    () => `  for (let i = 0; i < ${noun()}s.length; i++) {\n    total += ${noun()}s[i].${noun()} * ${number()};\n  }`,
    () => `  // ${pick(SUBJECTS)} ${pick(VERBS)} the ${noun()}, ${pick(CLAUSES)}.`,
    () => `  const lines = ${noun()}.split("\\n").filter((line) => /^\\s*${noun()}/.test(line));`,
    () => `  html += '<li class="${noun()}">' + ${name()}(${noun()}) + "</li>";`,
    () => `  ${noun()}.${noun()} ??= ${noun()}s.map(({ id }) => ${name()}(id));`,
  ];
  return fill(length, () => {
    const body = Array.from({ length: pick([2, 3, 5, 8]) }, () => pick(statements)()).join("\n");
    return `export async function ${name()}(${noun()}, options = {}) {\n${body}\n  return ${noun()};\n}\n\n`;
  });
}
