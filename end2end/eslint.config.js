import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["test-results", "playwright-report"]), js.configs.recommended, {
  files: ["**/*.ts"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Playwright reads a fixture's dependencies from this pattern, even when there are none.
    "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
    "no-restricted-properties": ["error", { property: "waitForTimeout", message: "Wait for what should happen." }],
  },
});
