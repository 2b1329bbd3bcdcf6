import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["src/gen", "test-results", "eslint.config.js"] },
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  hooks.configs["recommended-latest"],
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/innerHTML|outerHTML|AdjacentHTML/i]",
          message: "Names from uploaded files must stay text.",
        },
      ],
    },
  },
);
