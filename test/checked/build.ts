export { buildChecked as setup } from "../../fuzz/build.mjs";
