// Milliseconds from before the import to the first event. It imports nothing else, which would warm the loader.
const { entry } = JSON.parse(process.argv[2]);

const start = process.hrtime.bigint();
const { createParser, hermes = "hermes" } = await import(entry);
const imported = process.hrtime.bigint();
const [event] = createParser({ format: hermes }).push("Hello");
const end = process.hrtime.bigint();

if (event?.text !== "Hello") throw new Error(`The first event is ${JSON.stringify(event)}.`);
const ms = (from, to) => Number(to - from) / 1e6;
console.log(JSON.stringify({ total: ms(start, end), import: ms(start, imported), "first event": ms(imported, end) }));
