const entries = {
  main: require("toolsift"),
  aiSdk: require("toolsift/ai-sdk"),
  core: require("toolsift/core"),
  encoders: require("toolsift/encoders"),
  formats: require("toolsift/formats"),
  http: require("toolsift/http"),
  json: require("toolsift/json"),
  streams: require("toolsift/streams"),
  upstream: require("toolsift/upstream"),
};

import("./probe.mjs").then(async ({ probe }) => console.log(JSON.stringify(await probe(entries))));
