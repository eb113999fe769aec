/** `toolsift/node`: `respond` between two of node:http's objects. */
export {};
