// Whatever a grammar allows, the parser reads as complete, unrepaired calls that fit the request and its schemas.
import * as formats from "../build/checked/dist/formats.js";
import { toGbnf } from "../build/checked/dist/grammar.js";
import { checkWalks, randomRequest } from "../test/support/constrained.mjs";
import { parse } from "./product.mjs";

const withCalls = Object.values(formats).filter(({ calls }) => calls?.length);
const WALKS = 8;

export const grammar = {
  // The replies come from the grammar, so there is no input to shrink. A fault's message shows the reply.
  make: (random) => ({
    input: "",
    format: random.pick(withCalls).name,
    request: randomRequest((limit) => random.below(limit)),
  }),

  check({ format, request }, random) {
    const definition = withCalls.find(({ name }) => name === format);
    checkWalks({ parse, toGbnf }, definition, request, (limit) => random.below(limit), WALKS);
  },
};
