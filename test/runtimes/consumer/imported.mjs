import * as main from "toolsift";
import * as aiSdk from "toolsift/ai-sdk";
import * as core from "toolsift/core";
import * as encoders from "toolsift/encoders";
import * as formats from "toolsift/formats";
import * as http from "toolsift/http";
import * as json from "toolsift/json";
import * as streams from "toolsift/streams";
import * as upstream from "toolsift/upstream";
import { probe } from "./probe.mjs";

export const report = async () =>
  JSON.stringify(await probe({ main, aiSdk, core, encoders, formats, http, json, streams, upstream }));
