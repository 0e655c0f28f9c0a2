import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["web/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The page joins the files into one script, so names cross files; tsc checks that they exist.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "eqeqeq": "error",
      "max-len": ["error", 120],
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
