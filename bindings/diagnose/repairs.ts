/** Each repair in plain words. */
import type { Repair } from "../shared/events.js";

/** The slip that each repair mends, as a sentence for people. Its wording may change. */
export const repairDescriptions: Readonly<Record<Repair, string>> = {
  "control-character": "A string held a raw line break or tab.",
  "invalid-escape": "A string held an escape that JSON lacks, so its backslash was kept.",
  "single-quotes": "A string stood in single quotes.",
  "python-keyword": "True, False or None stood for true, false or null.",
  "trailing-comma": "A comma stood before a closing bracket.",
  "unquoted-key": "A key had no quotes.",
  "missing-bracket": "A closing bracket was missing.",
  "extra-bracket": "There was a closing bracket too many.",
  "missing-quote": "A string lacked one of its quotes.",
  "missing-value-closer": "A value's closing tag was missing.",
  "missing-tag": "A tag inside the call was missing.",
  "stray-tag": "A tag was doubled, or closed nothing.",
  "missing-closer": "The call's closing tag was missing.",
  "missing-wrapper": "The tags around the call were missing.",
  tuple: "A tuple stood for an array.",
  "key-alias": 'The name or the arguments stood under another key, such as "args".',
  "joined-member": "An argument stood outside the arguments, and was moved in.",
  "wrapped-arguments": "The arguments were wrapped in one object too many.",
  "respelt-name": "A name or key was spelt in another way, such as in quotes.",
  "unmarked-call": "The call had no opening marker.",
  "left-out-member": "A member that the tool does not declare stood beside the arguments, and was left out.",
  "unescaped-quote": "A quote inside a string was not escaped, so the string's end is a likely reading.",
};
