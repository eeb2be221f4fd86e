import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "ui/dist", "ui/src/**/*.d.ts"]),
  {
    files: ["src/**/*.ts", "src/**/*.mjs", "examples/*.js", "ui/**/*.{js,ts,tsx}"],
    extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // The compiler does this, and knows each file's globals.
      "no-undef": "off",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  // The rule cannot read JSDoc, which is where these files have their types.
  { files: ["examples/*.js", "src/**/*.mjs"], rules: { "@typescript-eslint/explicit-function-return-type": "off" } },
);
