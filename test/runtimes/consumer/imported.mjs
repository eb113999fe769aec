import * as main from "toolsift";
import * as aiSdk from "toolsift/ai-sdk";
import * as core from "toolsift/core";
import * as diagnose from "toolsift/diagnose";
import * as encoders from "toolsift/encoders";
import * as formats from "toolsift/formats";
import * as gateway from "toolsift/gateway";
import * as grammar from "toolsift/grammar";
import * as http from "toolsift/http";
import * as json from "toolsift/json";
import * as streams from "toolsift/streams";
import * as template from "toolsift/template";
import * as tokens from "toolsift/tokens";
import * as upstream from "toolsift/upstream";
import { probe } from "./probe.mjs";

const entries = {
  main,
  aiSdk,
  core,
  diagnose,
  encoders,
  formats,
  gateway,
  grammar,
  http,
  json,
  streams,
  template,
  tokens,
  upstream,
};

export const report = async () => JSON.stringify(await probe(entries));
