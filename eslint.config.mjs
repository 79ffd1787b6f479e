import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "testdata/", "**/.venv/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // The files of one script share a scope. tsc sees them together, and reports unknown names.
      "no-undef": "off",
    },
  },
  {
    files: ["viewer-templates/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  {
    // Archived text must stay text.
    files: ["viewer-templates/{check,pages,search,sim}/*.js"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
