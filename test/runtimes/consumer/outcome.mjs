import { report } from "./imported.mjs";

/** The report, or the error that prevented it, in a form that can be posted and printed. */
export const outcome = () =>
  report().then(
    (report) => ({ report }),
    ({ name, code, message }) => ({ error: { name, code, message } }),
  );
