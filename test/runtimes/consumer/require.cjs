const entries = {
  main: require("toolsift"),
  aiSdk: require("toolsift/ai-sdk"),
  core: require("toolsift/core"),
  diagnose: require("toolsift/diagnose"),
  encoders: require("toolsift/encoders"),
  formats: require("toolsift/formats"),
  gateway: require("toolsift/gateway"),
  grammar: require("toolsift/grammar"),
  http: require("toolsift/http"),
  json: require("toolsift/json"),
  streams: require("toolsift/streams"),
  template: require("toolsift/template"),
  tokens: require("toolsift/tokens"),
  upstream: require("toolsift/upstream"),
};

import("./probe.mjs").then(async ({ probe }) => console.log(JSON.stringify(await probe(entries))));
