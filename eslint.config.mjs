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
    // Safari 17.2 is the oldest that the viewer is written for. `lib` in tsconfig.base.json limits the built-in objects.
    languageOptions: { ecmaVersion: 2023, sourceType: "script", globals: globals.browser },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-restricted-syntax": [
        "error",
        ...[
          "CallExpression[callee.name=requestIdleCallback]",
          "MemberExpression[object.name=URL][property.name=parse]",
          "MemberExpression[object.name=AbortSignal][property.name=any]",
          "MemberExpression[property.name=/^(checkVisibility|startViewTransition|getHTML|moveBefore)$/]",
        ].map((selector) => ({ selector, message: "Safari 17.2 lacks this." })),
      ],
    },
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
