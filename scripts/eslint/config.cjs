const fs = require("node:fs");
const js = require("@eslint/js");
const globals = require("globals");

const web = "internal/report/web";
const files = fs.readdirSync(web).filter((name) => name.endsWith(".js")).map((name) => `${web}/${name}`);

// The page joins its scripts into one, so each may use what any other declares at its top level.
const declarations = files.flatMap((file) =>
  [...fs.readFileSync(file, "utf8").matchAll(/^(?:async )?(function|const|let) (\w+)/gm)]);
const shared = Object.fromEntries(declarations.map(([, keyword, name]) => [name, keyword === "let"]));

const makesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

module.exports = [
  { ignores: [`${web}/dom.js`] },
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script", globals: { ...globals.browser, ...shared } },
    rules: {
      "eqeqeq": "error",
      "max-len": ["error", 120],
      "no-eval": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-restricted-properties": ["error", ...makesMarkup.map((property) => ({ property, message: "Use html()." }))],
      "no-unused-vars": ["error", { vars: "local" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
